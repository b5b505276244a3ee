//! Writes a recording, one exchange at a time.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::PathBuf,
};

use serde_json::{Value, json};

use crate::{Error, tape::VERSION};

/// What closes the file's JSON. Each exchange is written over it, and ends with it again.
const END: &str = "\n  ]\n}\n";
/// Only its owner may read a recording, because it holds questions and tool results.
#[cfg(unix)]
const OWNER_ONLY: u32 = 0o600;

pub(crate) struct Recorder {
    /// Locked, so that no other run records into it.
    file: File,
    path: PathBuf,
    /// Where `END` starts, or 0 before the first exchange.
    end: u64,
    pub about: String,
}

impl Recorder {
    pub fn create(path: PathBuf) -> Result<Self, Error> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, OWNER_ONLY);
        let file = options.create(true).write(true).truncate(false).open(&path);
        let file = file.map_err(|cause| Error::Recording { path: path.clone(), cause })?;
        let is_new = || file.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        match file.try_lock() {
            Ok(()) if is_new() => {
                // An empty file may have been there already. Some file systems have no permissions.
                #[cfg(unix)]
                let _ =
                    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(OWNER_ONLY));
                Ok(Self { file, path, end: 0, about: String::new() })
            }
            Err(std::fs::TryLockError::Error(cause)) => Err(Error::Recording { path, cause }),
            _ => Err(Error::RecordingExists(path)),
        }
    }

    /// The file is a whole recording after each call, so an interrupted run loses nothing.
    pub fn add(&mut self, gist: &Value, status: u16, reply: &Value) -> Result<(), Error> {
        let exchange = json!({"expect": gist, "status": status, "reply": reply});
        let before = if self.end == 0 { self.start() } else { ",".into() };
        let text = before + &format!("\n{exchange:#}").replace('\n', "\n    ");
        if let Err(cause) = self.end_with(&format!("{text}{END}")) {
            // The old ending needs no new space, so this works on a full disk too.
            let _ = self.end_with(if self.end == 0 { "" } else { END });
            return Err(Error::Recording { path: self.path.clone(), cause });
        }
        self.end += text.len() as u64;
        Ok(())
    }

    fn start(&self) -> String {
        let about = match self.about.as_str() {
            "" => String::new(),
            about => format!("\n  \"about\": {},", json!(about)),
        };
        format!(
            "{{\n  \"version\": {VERSION},\n  \"kind\": \"recorded\",{about}\n  \"exchanges\": ["
        )
    }

    fn end_with(&mut self, text: &str) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(text.as_bytes())?;
        self.file.set_len(self.end + text.len() as u64)
    }
}
