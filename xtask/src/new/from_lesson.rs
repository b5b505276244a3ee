//! `new --from`: a lesson's program, with a manifest that needs no workspace.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{NAME, Project};
use crate::lesson::Lesson;
use crate::{cargo, files};

/// What a lesson's folder holds beside its program.
const NOT_THE_PROGRAM: [&str; 5] = ["Cargo.toml", "README.md", "exercise", "target", "tests"];

pub fn readme(lesson: &Lesson) -> String {
    format!(
        "# {NAME}\n\n\
         This started as lesson {} of Agent Tools in Rust, \"{}\", which explains it.\n\n\
         `cargo run` runs its demonstration, and `cargo run -- --help` lists its flags. Keys go in a \
         file called `.env`, as in\n`GROQ_API_KEY=…`. For `--local`, write \
         `cargo run --features local -- --local`.\n",
        lesson.number,
        lesson.title()
    )
}

/// The lesson's source, and the files that it includes.
pub fn program(lesson: &Lesson) -> Result<Project> {
    let (folder, mut project) = (lesson.folder(), Project::new());
    let mut paths = files::list(&folder)?;
    paths.retain(|path| !NOT_THE_PROGRAM.iter().any(|name| path.ends_with(name)));
    // A `.env` of the learner's may be among them.
    paths.retain(|path| !path.file_name().unwrap_or_default().to_string_lossy().starts_with('.'));
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(files::list(&path)?);
        } else {
            let content = fs::read(&path).with_context(|| files::shown(&path))?;
            project.push((path.strip_prefix(&folder)?.display().to_string(), content));
        }
    }
    Ok(project)
}

/// The template's `[package]` and profile, around the lesson's library, dependencies and features.
pub fn manifest(lesson: &Lesson, template: &str, standalone: &str) -> Result<String> {
    let package = cargo::describe(&lesson.name)?;
    let list = |field: &str| package[field].as_array().cloned().unwrap_or_default();
    let mut manifest = template.split("\n[").next().unwrap_or_default().to_owned();

    // The binary names the library, so that keeps its name.
    for library in list("targets").iter().filter(|target| target["kind"][0] == "lib") {
        let path = Path::new(text(&library["src_path"])).strip_prefix(lesson.folder())?;
        manifest += &format!("\n[lib]\nname = {}\npath = {}\n", library["name"], json!(path));
    }

    let mut tables = BTreeMap::<String, String>::new();
    for dependency in list("dependencies").iter().filter(|it| it["kind"].is_null()) {
        let platform = dependency["target"].as_str().map(|it| format!("target.'{it}'."));
        let table = format!("{}dependencies", platform.unwrap_or_default());
        *tables.entry(table).or_default() += &line(dependency);
    }
    tables.iter().for_each(|(table, lines)| manifest += &format!("\n[{table}]\n{lines}"));

    manifest += "\n[features]\nlocal = [\"agent-cli/local\"]\n";
    // What a lesson leaves to a feature is slow to compile, so none is on by default.
    let features = package["features"].as_object().into_iter().flatten();
    for (name, turns_on) in features.filter(|(name, _)| *name != "default") {
        manifest += &format!("{name} = {turns_on}\n");
    }

    Ok(format!("{manifest}\n{standalone}"))
}

/// One dependency, with the course's own as the template writes them. JSON's values are TOML's too.
fn line(dependency: &Value) -> String {
    let version = json!(text(&dependency["req"]).trim_start_matches('^'));
    let mut fields = vec![match dependency["path"].as_str() {
        Some(path) => format!("path = \"../{}\"", files::shown(path.as_ref())),
        None => format!("version = {version}"),
    }];
    let name = dependency["rename"].as_str().unwrap_or(text(&dependency["name"]));
    for (key, value, usual) in [
        ("package", &dependency["name"], json!(name)),
        ("default-features", &dependency["uses_default_features"], json!(true)),
        ("features", &dependency["features"], json!([])),
        ("optional", &dependency["optional"], json!(false)),
    ] {
        fields.extend((*value != usual).then(|| format!("{key} = {value}")));
    }
    match &fields[..] {
        [only] if only.starts_with("version") => format!("{name} = {version}\n"),
        _ => format!("{name} = {{ {} }}\n", fields.join(", ")),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
