//! On Linux, reqwest needs OpenSSL's headers. Where they are missing, OpenSSL is built from
//! source instead, so that the course starts without installing a system package.

use std::env;
use std::process::Command;

use anyhow::{Result, ensure};

/// The flags that make Cargo build OpenSSL, or none where the system has it.
pub fn feature_flags() -> Result<&'static [&'static str]> {
    if !cfg!(target_os = "linux") || is_installed() {
        return Ok(&[]);
    }
    for tool in ["perl", "make"] {
        ensure!(
            works(Command::new(tool).arg("--version")),
            "OpenSSL's headers are missing, and building it from source needs `{tool}`, which is \
             missing too.\nInstall the headers: `sudo apt install pkg-config libssl-dev` or \
             `sudo dnf install pkgconf openssl-devel`. Or install Perl and make."
        );
    }
    Ok(&["--features", "agent-http/vendored-openssl"])
}

/// Looks where the `openssl-sys` crate will look: in its variables, then with `pkg-config`.
fn is_installed() -> bool {
    let pointed_at = env::vars_os().any(|(name, _)| {
        let name = name.to_string_lossy();
        name.ends_with("OPENSSL_DIR") || name.ends_with("OPENSSL_INCLUDE_DIR")
    });
    let pkg_config = env::var_os("PKG_CONFIG").unwrap_or("pkg-config".into());
    pointed_at || works(Command::new(pkg_config).args(["--exists", "openssl"]))
}

fn works(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
