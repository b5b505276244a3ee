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

/// The same, for any folder. A `body` that is text, as a stream's is, is sent as it stands.
pub fn replies_in(folder: &Path) -> Vec<(String, Reply)> {
    let files = fs::read_dir(folder).unwrap();
    let read = |path: PathBuf| {
        let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let body = file["body"].as_str().map_or_else(|| file["body"].to_string(), str::to_owned);
        let mut reply = Reply::status(file["status"].as_u64().unwrap() as u16, body);
        for (name, value) in file["headers"].as_object().unwrap() {
            reply = reply.header(name, value.as_str().unwrap());
        }
        (path.file_stem().unwrap().to_string_lossy().into_owned(), reply)
    };
    files.map(|file| read(file.unwrap().path())).collect()
}
