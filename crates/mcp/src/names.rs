//! MCP allows names that models' providers refuse, and one such name fails a whole request.

use std::collections::HashSet;

const MAX_LENGTH: usize = 64;

/// Gives each of `names` a unique name that providers accept. A name that is acceptable is kept.
pub(crate) fn for_models(prefix: &str, names: &[String]) -> Vec<String> {
    let wanted: Vec<String> = names.iter().map(|name| format!("{prefix}{name}")).collect();
    let mut taken: HashSet<String> = wanted.iter().cloned().collect();
    let choose = |wanted: String| {
        let mended = mend(&wanted);
        let (mut name, mut number) = (mended.clone(), 1);
        while name != wanted && !taken.insert(name.clone()) {
            number += 1;
            let ending = format!("_{number}");
            name = format!("{mended:.width$}{ending}", width = MAX_LENGTH - ending.len());
        }
        name
    };
    wanted.into_iter().map(choose).collect()
}

/// Letters, digits, `_` and `-`, starting with a letter or `_`.
fn mend(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let name = if starts_well { name } else { format!("_{name}") };
    format!("{name:.MAX_LENGTH$}")
}
