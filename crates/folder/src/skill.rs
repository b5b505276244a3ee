//! The one line about a skill that goes into the system prompt.

use yaml_rust2::{
    YamlLoader,
    scanner::{Scanner, TokenType},
};

use crate::names::split;

const MAX_HEADER_BYTES: usize = 4 << 10;

/// Only the skill's name and description are sent. The model reads the rest if it needs to.
pub fn summary(path: &str, text: &str) -> Result<String, String> {
    let parts = text.trim_start().strip_prefix("---").and_then(|rest| rest.split_once("\n---"));
    let (header, _) = parts.ok_or("start it with a name and a description between --- lines.")?;
    if header.len() > MAX_HEADER_BYTES {
        return Err("its header is over 4 KiB. Shorten it.".into());
    }
    let yaml: String = header.lines().map(with_value_as_text).collect();
    // Aliases can make a few lines expand to gigabytes.
    if Scanner::new(yaml.chars()).any(|token| matches!(token.1, TokenType::Alias(_))) {
        return Err(
            "its header has a YAML alias. Put quotes around text that starts with *.".into()
        );
    }
    let parsed = YamlLoader::load_from_str(&yaml);
    let parsed = parsed.map_err(|error| format!("its header is not YAML: {error}."))?;
    let field = |name: &str| {
        let value = parsed.first().and_then(|header| header[name].as_str());
        let value = value.ok_or_else(|| format!("its header has no {name}."))?;
        Ok::<_, String>(value.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let (name, description, folder) = (field("name")?, field("description")?, split(path).0);
    Ok(format!(
        "Skill {name}: {description} To use it, read {path}. Its paths start from {folder}/."
    ))
}

/// People write `description: Use when: …`, which YAML refuses. As a block, any text is allowed.
fn with_value_as_text(line: &str) -> String {
    match line.split_once(": ").map(|(key, value)| (key, value.trim())) {
        Some((key, value)) if !key.starts_with([' ', '#', '-']) && is_bare(value) => {
            format!("{key}: >-\n {value}\n")
        }
        _ => format!("{line}\n"),
    }
}

fn is_bare(value: &str) -> bool {
    value.starts_with(|first| !"\"'>|".contains(first))
}
