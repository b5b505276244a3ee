//! A certificate for the loopback server, so that an agent does the work that a real service needs.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result};
use tokio_native_tls::{TlsAcceptor, native_tls};

use crate::measure;

const REQUEST: &str = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
    -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem";

/// A file of all the system's certificates and ours. Loading them is part of the work.
pub const TRUSTED: &str = "trusted.pem";

/// Makes a certificate in `folder`, and writes [`TRUSTED`] there.
pub fn acceptor(folder: &Path) -> Result<TlsAcceptor> {
    measure::once(Command::new("openssl").args(REQUEST.split(' ')).current_dir(folder))?;
    let certificate = fs::read(folder.join("certificate.pem"))?;
    let key = fs::read(folder.join("key.pem"))?;
    let identity = native_tls::Identity::from_pkcs8(&certificate, &key)?;

    let system = openssl_probe::probe().cert_file.context("found no system certificates")?;
    fs::write(folder.join(TRUSTED), [fs::read(system)?, certificate].concat())?;
    Ok(native_tls::TlsAcceptor::new(identity)?.into())
}
