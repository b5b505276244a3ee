//! What a project adds to the system prompt: its AGENTS.md, and a line for each of its skills.

use anyhow::{Context, Result, ensure};
use yaml_rust2::{
    YamlLoader,
    scanner::{Scanner, TokenType},
};

use super::folder::{Folder, plain};

const SKILLS: &str = ".agents/skills";
const MAX_AGENTS_BYTES: usize = 32 << 10;
const MAX_HEADER_BYTES: usize = 4 << 10;

#[derive(Default)]
pub struct Guidance {
    pub text: String,
    /// Why each file that could not be used was left out.
    pub skipped: Vec<String>,
}

impl Guidance {
    pub fn read(folder: &Folder) -> Self {
        let mut guidance = Self::default();
        if folder.root().join("AGENTS.md").exists() {
            guidance.add("AGENTS.md", agents_md(folder));
        }
        let entries = folder.root().join(SKILLS).read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path().join("SKILL.md")).collect();
        files.sort();
        for path in files.iter().filter(|file| file.exists()).map(|file| folder.name(file)) {
            guidance.add(&path, skill(folder, &path));
        }
        guidance
    }

    fn add(&mut self, path: &str, part: Result<String>) {
        match part {
            Ok(part) => self.text += &format!("\n\n{part}"),
            Err(error) => self.skipped.push(format!("{path}: {error:#}")),
        }
    }
}

/// Reads through `resolve`. Otherwise a project could link its AGENTS.md to a secret, and that
/// would be sent to the model.
fn read(folder: &Folder, path: &str) -> Result<String> {
    Ok(plain(&folder.text(&folder.resolve(path)?)?))
}

fn agents_md(folder: &Folder) -> Result<String> {
    let text = read(folder, "AGENTS.md")?;
    ensure!(text.len() <= MAX_AGENTS_BYTES, "it is over 32 KiB. Move parts of it into skills.");
    Ok(format!("The project's AGENTS.md:\n{}", text.trim()))
}

/// Only the skill's name and description are sent. The model reads the rest if it needs to.
fn skill(folder: &Folder, path: &str) -> Result<String> {
    let header = header(&read(folder, path)?)?;
    let field =
        |name: &str| header[name].as_str().with_context(|| format!("its header has no {name}."));
    let (name, description) = (field("name")?, field("description")?.trim());
    Ok(format!("Skill {name}: {description} To use it, read {path}"))
}

/// The YAML between the two `---` lines at the top.
fn header(text: &str) -> Result<yaml_rust2::Yaml> {
    let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let (yaml, _) = parts.context("start it with a name and a description between --- lines.")?;
    // Aliases can make a few lines expand to gigabytes.
    let has_alias = || Scanner::new(yaml.chars()).any(|it| matches!(it.1, TokenType::Alias(_)));
    ensure!(yaml.len() <= MAX_HEADER_BYTES, "its header is over 4 KiB. Shorten it.");
    ensure!(
        !has_alias(),
        "its header has a YAML alias. Put quotes around text that starts with *."
    );
    let parsed = YamlLoader::load_from_str(yaml)
        .context("its header is not YAML. Put quotes around text that has a colon")?;
    parsed.into_iter().next().context("its header is empty.")
}
