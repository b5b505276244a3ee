//! How a difference between two versions of a file is shown.

use crate::text::{differ, plain, text_of};

/// A line that names the file, and then a diff. `None` stands for a file that does not exist.
pub fn diff(name: &str, before: Option<&[u8]>, after: Option<&[u8]>) -> String {
    let mut body = lines_that_differ(before.unwrap_or_default(), after.unwrap_or_default());
    if body.is_empty() && before.is_some() && after.is_some() {
        body = "Only its line endings, byte-order mark or permissions differ.\n".into();
    }
    title(name, before.is_some(), after.is_some()) + &body
}

pub fn lines_that_differ(before: &[u8], after: &[u8]) -> String {
    match [before, after].map(|bytes| text_of("", bytes).map(plain)) {
        _ if before == after => String::new(),
        [Ok(old), Ok(new)] => differ().diff_lines(&old, &new).unified_diff().to_string(),
        _ => "It is not UTF-8 text.\n".into(),
    }
}

pub fn title(name: &str, was_there: bool, is_there: bool) -> String {
    match (was_there, is_there) {
        (false, _) => format!("Create {name}\n"),
        (_, false) => format!("Delete {name}\n"),
        _ => format!("Change {name}\n"),
    }
}
