//! [`Change`]: a file's text before and after an edit.

use std::{fs, io, path::PathBuf, time::Duration};

use agent_tools::Draft;
use anyhow::{Result, anyhow, ensure};
use similar::{ChangeTag, DiffableStr, TextDiff, TextDiffConfig};

use super::folder::{Folder, plain};

pub struct Change<'a> {
    folder: &'a Folder,
    file: PathBuf,
    /// The exact text, or `None` for a new file.
    before: Option<String>,
    /// The new text, as [`plain`] text.
    after: String,
}

impl<'a> Change<'a> {
    /// `edit` is given the file's plain text, if the file exists, and returns the new text.
    pub fn new(
        folder: &'a Folder,
        path: &str,
        edit: impl FnOnce(Option<&str>) -> Result<String>,
    ) -> Result<Self> {
        ensure!(!path.contains(char::is_control), "{path:?} has a control character in it.");
        let file = folder.resolve(path)?;
        let is_rules = file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".gitignore"));
        ensure!(!is_rules, "{path} decides what you may read, so ask the user to change it.");
        let is_read_only = file.metadata().is_ok_and(|it| it.permissions().readonly());
        ensure!(!is_read_only, "{path} is read-only.");

        let before = file.exists().then(|| folder.text_as_seen(&file)).transpose()?;
        let text = before.as_deref().map(plain);
        let after = edit(text.as_deref())?;
        ensure!(text.as_ref() != Some(&after), "that would leave {path} as it is.");
        Ok(Self { folder, file, before, after })
    }

    /// What the person is shown. It names the real file, in case the model's path was a link.
    pub fn diff(&self) -> String {
        let verb = if self.before.is_some() { "Change" } else { "Create" };
        let before = plain(self.before.as_deref().unwrap_or_default());
        let diff = differ().diff_lines(&before, &self.after).unified_diff().to_string();
        format!("{verb} {}\n{diff}", self.folder.name(&self.file))
    }

    pub fn save(self) -> Result<String> {
        let (name, text) = (self.folder.name(&self.file), self.in_the_files_style());
        // Report only the error's kind, since its text can hold the folder's whole path.
        self.replace_file(&text)
            .map_err(|error| anyhow!("{name} was not saved: {}.", error.kind()))?;
        self.folder.mark_as_seen(&self.file, &text);
        Ok(format!("Saved {name}."))
    }

    /// Lines that have not changed keep their bytes. New ones end as the file's first line does.
    fn in_the_files_style(&self) -> String {
        let before = self.before.as_deref().unwrap_or_default();
        let body = before.trim_start_matches('\u{feff}');
        let plain_body = plain(body);
        let [exact, old, new] = [body, &plain_body, &self.after].map(str::tokenize_lines);
        let ending = match body.split_once('\n') {
            Some((first, _)) if first.ends_with('\r') => "\r\n",
            None if body.contains('\r') => "\r",
            _ => "\n",
        };

        let mut text = before[..before.len() - body.len()].to_owned();
        for line in differ().diff_slices(&old, &new).iter_all_changes() {
            match (line.tag(), line.old_index()) {
                (ChangeTag::Equal, Some(index)) => text += exact[index],
                (ChangeTag::Insert, _) => text += &line.value().replace('\n', ending),
                _ => {}
            }
        }
        text
    }

    /// Writes a second file and renames it over the first, so a crash leaves one or the other whole.
    fn replace_file(&self, text: &str) -> io::Result<()> {
        fs::create_dir_all(self.file.with_file_name(""))?;
        Draft::of(&self.file)?.replace(text)
    }
}

/// A differ that after two seconds returns a diff which is correct, but may not be the shortest.
fn differ() -> TextDiffConfig {
    let mut config = TextDiff::configure();
    config.timeout(Duration::from_secs(2));
    config
}
