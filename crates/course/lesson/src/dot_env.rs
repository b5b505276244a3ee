//! Loads the nearest `.env`. A variable that is already set keeps its value.

use std::collections::HashMap;

use anyhow::{Result, bail};

const MAX_BYTES: u64 = 1 << 20;

pub(crate) fn load() -> Result<()> {
    let here = std::env::current_dir()?;
    // `is_file` passes over a Python environment, which is often a folder of the same name.
    let Some(path) = here.ancestors().map(|folder| folder.join(".env")).find(|path| path.is_file())
    else {
        return Ok(());
    };
    let text = agent_tools::read_text(&path, MAX_BYTES)?;
    let lines: Vec<String> = text.replace("\r\n", "\n").split(['\n', '\r']).map(tidy).collect();

    // dotenvy keeps a name's first value, but a line added at the end is meant to win.
    let name = |line: &str| line.split('=').next().unwrap_or_default().trim().to_owned();
    let last_lines: HashMap<String, usize> = lines.iter().map(|line| name(line)).zip(0..).collect();
    for (index, line) in lines.iter().enumerate() {
        if last_lines[&name(line)] != index {
            continue;
        }
        // dotenvy's own error is not shown, because it quotes the line, key and all.
        if dotenvy::from_read(line.as_bytes()).is_err() {
            let (path, line) = (path.display(), index + 1);
            bail!(
                "{path}, line {line}: \
                 write NAME=value on one line, with quotes around a value that has spaces."
            );
        }
    }
    Ok(())
}

/// Puts the name in capitals, and drops a line that is still blank as in `.env.example`.
fn tidy(line: &str) -> String {
    match line.trim().trim_start_matches("export ").split_once('=') {
        Some((_, "")) => String::new(),
        Some((name, value)) => format!("{}={value}", name.to_uppercase()),
        None => line.trim().to_owned(),
    }
}
