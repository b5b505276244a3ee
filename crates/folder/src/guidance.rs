//! [`Guidance`]: what a project adds to the system prompt.

use crate::{
    Checked, Folder, Result,
    names::{lineage, name_of, split},
    skill,
    text::{plain, text_of},
};

const AGENTS: &str = "AGENTS.md";
const SKILLS: &str = ".agents/skills";
const MAX_AGENTS_BYTES: usize = 32 << 10;
/// The most AGENTS.md files to name before they apply.
const MAX_NAMED: usize = 20;

/// A project's AGENTS.md files, and a line for each of its skills. They are read once, under the
/// same rules as any file, since a project could link its AGENTS.md to a secret.
#[derive(Clone)]
pub struct Guidance {
    folder: Folder,
    always: String,
    /// The path of each AGENTS.md in a sub-folder, and its part of the prompt.
    nested: Vec<(String, String)>,
    /// Why each file that could not be used was left out.
    pub skipped: Vec<String>,
}

impl Guidance {
    /// Reads the AGENTS.md files from the top of the repository down, and the folder's skills.
    pub fn read(folder: &Folder) -> Result<Self> {
        let (always, nested, skipped) = Default::default();
        let mut guidance = Self { folder: folder.clone(), always, nested, skipped };

        let repository = Folder::unwalked(&folder.0.git.top(""))?;
        let way_down = folder.root().strip_prefix(repository.root()).ok().and_then(name_of);
        let way_down = way_down.unwrap_or_default();
        let folders: Vec<_> = [""].into_iter().chain(lineage(&way_down)).collect();
        for (height, above) in folders.iter().rev().enumerate().rev() {
            let shown = "../".repeat(height) + AGENTS;
            let (source, path) = match (height, above) {
                (0, _) => (folder, AGENTS.to_owned()),
                _ => (&repository, format!("./{above}/{AGENTS}")),
            };
            if source.root().join(&path).exists() {
                let part = agents_md(source, &path, &format!("The project's {shown}"));
                let part = guidance.or_skip(&shown, part);
                guidance.always += &part;
            }
        }

        let skills = folder.root().join(SKILLS).read_dir().into_iter().flatten().flatten();
        let mut skills: Vec<_> =
            skills.map(|it| format!("{SKILLS}/{}/SKILL.md", it.file_name().display())).collect();
        skills.sort();
        for path in skills.iter().filter(|path| folder.root().join(path).exists()) {
            let part = text(folder, path).and_then(|text| skill::summary(path, &text));
            let part = guidance.or_skip(path, part);
            guidance.always += &part;
        }

        let names = folder.walk("")?.found.into_iter().map(|(name, _)| name);
        for path in names.filter(|name| name != AGENTS && split(name).1 == AGENTS) {
            let part = agents_md(folder, &path, &format!("For the files beside and below {path}"));
            let part = guidance.or_skip(&path, part);
            guidance.nested.extend((!part.is_empty()).then_some((path, part)));
        }
        Ok(guidance)
    }

    /// The text to add now. A sub-folder's AGENTS.md is only named, until the model has read or
    /// changed a file there.
    pub fn text(&self) -> String {
        let (mut text, mut others) = (self.always.clone(), Vec::new());
        let worked_on = &self.folder.0.seen.lock().worked_on;
        for (path, part) in &self.nested {
            if worked_on.iter().any(|name| name.starts_with(path.trim_end_matches(AGENTS))) {
                text += part;
            } else if others.len() < MAX_NAMED {
                others.push(&**path);
            }
        }
        if !others.is_empty() {
            text += "\n\nBefore you work in the folder of one of these files, read it: ";
            text += &others.join(", ");
        }
        text
    }

    fn or_skip(&mut self, path: &str, part: Result<String, String>) -> String {
        part.map(|part| format!("\n\n{part}")).unwrap_or_else(|why| {
            self.skipped.push(format!("{path}: {why}"));
            String::new()
        })
    }
}

fn text(folder: &Folder, path: &str) -> Result<String, String> {
    let read =
        |Checked(name)| Ok(plain(text_of(&name, &folder.bytes(&name)?.unwrap_or_default())?));
    folder.check(path).and_then(read).map_err(|error| error.to_string())
}

fn agents_md(folder: &Folder, path: &str, heading: &str) -> Result<String, String> {
    let text = text(folder, path)?;
    if text.len() > MAX_AGENTS_BYTES {
        return Err("it is over 32 KiB. Move parts of it into skills.".into());
    }
    Ok(format!("{heading}:\n{}", text.trim()))
}
