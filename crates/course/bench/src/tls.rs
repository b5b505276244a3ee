//! A certificate for the loopback server, so that an agent does the work that a real service needs.

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio_native_tls::{TlsAcceptor, native_tls};

use crate::measure;

const REQUEST: &str = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
    -subj /CN=bench -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem";

pub struct Certificate(TempDir);

impl Certificate {
    pub fn new() -> Result<Self> {
        let new = Self(TempDir::new()?);
        measure::once(Command::new("openssl").args(REQUEST.split(' ')).current_dir(&new.0))?;
        let system = openssl_probe::probe().cert_file.context("found no system certificates")?;
        fs::write(new.trusted(), [fs::read(system)?, new.read("certificate.pem")?].concat())?;
        Ok(new)
    }

    /// A file of all the system's certificates and this one. Loading them is part of the work.
    pub fn trusted(&self) -> PathBuf {
        self.0.path().join("trusted.pem")
    }

    pub fn acceptor(&self) -> Result<TlsAcceptor> {
        let (certificate, key) = (self.read("certificate.pem")?, self.read("key.pem")?);
        let identity = native_tls::Identity::from_pkcs8(&certificate, &key)?;
        Ok(native_tls::TlsAcceptor::new(identity)?.into())
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        Ok(fs::read(self.0.path().join(name))?)
    }
}
