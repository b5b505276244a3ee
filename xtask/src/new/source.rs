//! Where a new project gets the course's crates from.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{files, git};

/// Where the crates come from.
pub enum Source {
    /// The repository at this address.
    Git(String),
    /// For a course that was downloaded rather than cloned.
    Folder(PathBuf),
}

impl Source {
    /// The checkout's remote, or else the checkout itself.
    pub fn of_checkout() -> Self {
        let Some(remotes) = git::output(&["remote"]) else { return Self::Folder(files::root()) };
        let remote = remotes.lines().min_by_key(|name| *name != "origin");
        let url = remote.and_then(|name| git::output(&["remote", "get-url", "--", name]));
        let url = url.and_then(|url| without_credentials(url.trim()));
        Self::Git(url.unwrap_or_else(|| file_url(&files::root())))
    }

    /// Points each of the manifest's `path = "../…"` dependencies here.
    pub fn rewrite(&self, manifest: &str) -> String {
        let rewrite = |line: &str| {
            let (before, rest) = line.split_once("path = \"../")?;
            let (path, after) = rest.split_once('"')?;
            // A JSON string is also a TOML string.
            let source = match self {
                Self::Git(url) => format!("git = {}", Value::from(url.as_str())),
                Self::Folder(root) => format!("path = {}", Value::from(root.join(path).to_str()?)),
            };
            Some(format!("{before}{source}{after}"))
        };
        manifest.lines().map(|line| rewrite(line).unwrap_or(line.into()) + "\n").collect()
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Git(url) => write!(f, "{url}, as committed there"),
            Self::Folder(root) => write!(f, "{}, since git knows nothing of it", root.display()),
        }
    }
}

/// A remote as Cargo takes it, with no password or token. `None` if it is not on a network.
fn without_credentials(remote: &str) -> Option<String> {
    let (scheme, address) = match remote.split_once("://") {
        Some((scheme, address)) => (scheme, address.to_owned()),
        // Git's short form, `user@host:path`. A one-letter host is a Windows drive.
        None => match remote.split_once(':')? {
            (host, path) if host.len() > 1 && !host.contains('/') && !path.contains(['@', ':']) => {
                ("ssh", format!("{host}/{}", path.trim_start_matches('/')))
            }
            _ => return None,
        },
    };
    let (login, place) = address.rsplit_once('@').unwrap_or(("", &address));
    let place = place.split(['?', '#']).next()?;
    // Over HTTP, even the user's name may be a token. SSH needs its user.
    match (scheme, login.split(':').next()?) {
        ("ssh", user) if !user.is_empty() => Some(format!("ssh://{user}@{place}")),
        ("https" | "http" | "git" | "ssh", _) => Some(format!("{scheme}://{place}")),
        _ => None,
    }
}

fn file_url(folder: &Path) -> String {
    let path = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encode = |byte: u8| match byte {
        b'/' | b':' | b'-' | b'_' | b'.' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file:///{}", path.trim_start_matches('/').bytes().map(encode).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_loses_its_credentials() {
        for (remote, url) in [
            ("https://example.com/a/b.git", Some("https://example.com/a/b.git")),
            ("https://secret@example.com/a", Some("https://example.com/a")),
            ("https://me:se@cr/et@example.com:8443/a", Some("https://example.com:8443/a")),
            ("https://example.com/a?token=secret", Some("https://example.com/a")),
            ("ssh://git:secret@example.com:22/a", Some("ssh://git@example.com:22/a")),
            ("git@example.com:a/b.git", Some("ssh://git@example.com/a/b.git")),
            ("me:secret@example.com:a", None),
            ("helper::https://secret@example.com/a", None),
            ("file:///srv/course", None),
            ("../course", None),
            (r"C:\course", None),
        ] {
            assert_eq!(without_credentials(remote).as_deref(), url, "{remote}");
        }
    }

    #[test]
    fn a_path_is_encoded() {
        assert_eq!(file_url("/a b/c#/é".as_ref()), "file:///a%20b/c%23/%C3%A9");
    }
}
