//! Real services' replies, read from files for a [`Server`](crate::Server) to give again.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::Reply;

/// Each JSON file in one sub-folder of `WIRE_DIR`, by name: real replies that others recorded.
pub fn wire(service: &str) -> Vec<(String, Reply)> {
    let folder =
        std::env::var("WIRE_DIR").expect("WIRE_DIR should name a folder of recorded replies");
    replies_in(&Path::new(&folder).join(service))
}

/// The same, for any folder.
pub fn replies_in(folder: &Path) -> Vec<(String, Reply)> {
    let files = fs::read_dir(folder).unwrap();
    let read = |path: PathBuf| {
        let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        (path.file_stem().unwrap().to_string_lossy().into_owned(), Reply::recorded(&file))
    };
    files.map(|file| read(file.unwrap().path())).collect()
}

impl Reply {
    /// A recorded `status`, `headers` and `body`. Text, as a stream's body is, is sent as it stands.
    pub fn recorded(json: &Value) -> Self {
        let body = json["body"].as_str().map_or_else(|| json["body"].to_string(), str::to_owned);
        let reply = Self::status(json["status"].as_u64().unwrap() as u16, body);
        let headers = json["headers"].as_object().unwrap().iter();
        headers.fold(reply, |reply, (name, value)| reply.header(name, value.as_str().unwrap()))
    }
}
