//! Asks git about the checkout.

use std::process::Command;

use crate::files;

/// What `git ARGS` prints in the checkout. `None` if it fails, git is missing, or this is no clone.
pub fn output(args: &[&str]) -> Option<String> {
    // Without this, git would answer for a repository in some folder above.
    if !files::root().join(".git").exists() {
        return None;
    }
    let output = Command::new("git").args(args).current_dir(files::root()).output().ok()?;
    String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
}
