//! Lesson 13's tools, called as a model would call them, in temporary folders.

#[cfg(unix)]
mod commands;
mod edits;
mod files;
mod lesson;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../../src/main.rs"]
mod program;

use std::{fs, path::PathBuf, time::Duration};

use agent_loop::{Toolbox, Verdict};
use program::folder::Folder;
use serde_json::{Value, json};
use tempfile::TempDir;

/// The agent's folder is `project`, so that `outside` is beside it and still the test's own.
struct Project {
    above: TempDir,
    folder: Folder,
    tools: Toolbox,
}

impl Project {
    /// Every action is approved.
    fn with(files: &[(&str, &str)]) -> Self {
        let above = TempDir::new().unwrap();
        fs::create_dir(above.path().join("project")).unwrap();
        let folder = Folder::open(above.path().join("project")).unwrap();
        let tools = program::tools(&folder, Duration::from_secs(60));
        let project = Self { above, folder, tools: tools.with_approver(|_, _| Verdict::Approve) };
        files.iter().for_each(|(name, text)| project.put(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.above.path().join("project").join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn get(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// What the model reads.
    async fn call(&self, tool: &str, arguments: Value) -> String {
        let result = self.tools.call(tool, &arguments.to_string()).await;
        result.unwrap_or_else(|error| format!("Error: {error}"))
    }

    async fn read(&self, path: &str) -> String {
        self.call("read_file", json!({"path": path})).await
    }

    async fn write(&self, path: &str, text: &str) -> String {
        self.call("write_file", json!({"path": path, "text": text})).await
    }

    async fn edit(&self, path: &str, old: &str, new: &str) -> String {
        self.call("edit_file", json!({"path": path, "old": old, "new": new})).await
    }
}

#[track_caller]
fn has(text: impl AsRef<str>, part: &str) {
    testkit::expect_contains("the text", part, text.as_ref());
}
