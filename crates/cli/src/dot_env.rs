//! Loads the nearest `.env`. A variable that is already set keeps its value.
//!
//! Other programs may use the file too, so a bad line is an error only if a program needs it.

use std::{collections::HashMap, fs::File, io::Read};

use anyhow::{Context, Result, bail, ensure};

const MAX_BYTES: u64 = 1 << 20;
/// Each has an `_API_KEY`, and some have a `_BASE_URL`.
const SERVICES: [&str; 8] =
    ["ANTHROPIC", "GEMINI", "GROQ", "MCP", "MODEL", "OPENAI", "TAVILY", "VOYAGE"];
const OTHERS: &str = "MONGODB_URI OLLAMA_CONTEXT_LENGTH OTEL_EXPORTER_OTLP_ENDPOINT \
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT HF_ENDPOINT HF_HOME \
    HF_HUB_CACHE HF_HUB_OFFLINE HF_HUB_DOWNLOAD_TIMEOUT HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY";

pub(crate) fn load() -> Result<()> {
    let here = std::env::current_dir()?;
    // `is_file` skips a Python virtual environment, which is often a folder called `.env`.
    let Some(path) = here.ancestors().map(|folder| folder.join(".env")).find(|path| path.is_file())
    else {
        return Ok(());
    };
    let mut bytes = Vec::new();
    let read = File::open(&path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let (size, path) = (read.with_context(|| path.display().to_string())?, path.display());
    ensure!(size as u64 <= MAX_BYTES, "{path}: it is over the limit of {MAX_BYTES} bytes.");
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let lines: Vec<String> = text.replace("\r\n", "\n").split(['\n', '\r']).map(tidy).collect();

    // dotenvy keeps a name's first value, but a line added at the end is meant to win.
    let name = |line: &str| line.split('=').next().unwrap_or_default().trim().to_owned();
    let last_lines: HashMap<String, usize> = lines.iter().map(|line| name(line)).zip(0..).collect();
    for (index, line) in lines.iter().enumerate() {
        if last_lines[&name(line)] != index {
            continue;
        }
        // dotenvy's own error is not shown, because it quotes the line, key and all.
        let is_text = !line.contains(['\0', char::REPLACEMENT_CHARACTER]);
        if !(is_text && dotenvy::from_read(line.as_bytes()).is_ok()) && is_needed(line) {
            let line = index + 1;
            bail!(
                "{path}, line {line}: \
                 write NAME=value on one line, in UTF-8, with quotes around a value that has spaces."
            );
        }
    }
    Ok(())
}

fn is_needed(line: &str) -> bool {
    let name =
        line.split(['=', ':', ' ']).next().unwrap_or_default().replace('\0', "").to_uppercase();
    let service = name.strip_suffix("_API_KEY").or(name.strip_suffix("_BASE_URL"));
    let is_ours = service.is_some_and(|service| SERVICES.contains(&service))
        || OTHERS.split(' ').any(|other| other == name);
    is_ours && std::env::var_os(name).is_none()
}

/// Puts the name in capitals, and drops a line that is still blank as in `.env.example`.
fn tidy(line: &str) -> String {
    match line.trim().trim_start_matches("export ").split_once('=') {
        Some((_, "")) => String::new(),
        Some((name, value)) => format!("{}={value}", name.to_uppercase()),
        None => line.trim().to_owned(),
    }
}
