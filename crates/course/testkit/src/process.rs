//! Runs a lesson's binary, without the keys and files of whoever runs the tests.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
};

use crate::{Server, expect_contains};

/// A lesson's binary, and a temporary folder to run it in.
pub struct Lesson {
    binary: PathBuf,
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

/// How a run ended.
#[derive(Debug)]
pub struct Outcome {
    /// The exit code.
    pub code: Option<i32>,
    /// The results.
    pub stdout: String,
    /// The notices, traces and errors.
    pub stderr: String,
}

/// Prepares to run `binary`, which is `env!("CARGO_BIN_EXE_name")`.
pub fn lesson(binary: impl Into<PathBuf>) -> Lesson {
    let lesson = Lesson {
        binary: binary.into(),
        folder: tempfile::tempdir().unwrap(),
        variables: Vec::new(),
    };
    // An empty `.env` here ends the search for one further up.
    lesson.file(".env", "")
}

impl Lesson {
    /// Sets a variable for each run.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Writes a file in the folder.
    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The command, for a test that has to handle the process itself.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(args).current_dir(&self.folder);
        for (name, _) in std::env::vars_os() {
            let settings = ["_API_KEY", "_BASE_URL", "MONGODB_URI", "CLICOLOR_FORCE"];
            if settings.iter().any(|setting| name.to_string_lossy().ends_with(setting)) {
                command.env_remove(name);
            }
        }
        command.envs(self.variables.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs it with nothing on stdin.
    pub fn run(&self, args: &[&str]) -> Outcome {
        self.run_typing(args, "")
    }

    /// Runs it under `--live`, with `server` as its model.
    pub fn run_live(&self, server: &Server, args: &[&str]) -> Outcome {
        self.run(&[&["--live", "--base-url", server.url(), "--model", "m"], args].concat())
    }

    /// Runs it with `typed` on stdin.
    pub fn run_typing(&self, args: &[&str], typed: &str) -> Outcome {
        let mut child = self.command(args).spawn().unwrap();
        // The lesson may end without reading it.
        let _ = child.stdin.take().unwrap().write_all(typed.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Outcome {
    /// Its stdout, after checking that it exited with 0.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:#?}");
        &self.stdout
    }

    /// Checks that it exited with `code`, and an error of one or two lines that holds each of `parts`.
    #[track_caller]
    pub fn failure(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, Some(code), "{self:#?}");
        let (_, error) = self.stderr.split_once("error: ").expect("an error on stderr");
        // Wrong usage comes with clap's help as well.
        assert!(code == 2 || error.lines().count() <= 2, "{error}");
        parts.iter().for_each(|part| expect_contains("the error", part, error));
    }
}
