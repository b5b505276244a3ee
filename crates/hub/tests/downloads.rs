//! Downloads from a loopback server that answers as a hub does, and as a bad connection does.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{Mutex, mpsc},
    thread,
};

use agent_hub::{Error, Hub, Pinned};
use tempfile::{TempDir, tempdir};

const FILE: Pinned = Pinned {
    repository: "owner/model",
    commit: "c0ffee",
    name: "onnx/weights.bin",
    bytes: 11,
    sha256: "b94d27b9934d3e08a52e52d7da7dabfac484efe37a5380ee9088f7ace2efcde9",
};
const WHOLE: &str = "200 OK\r\ncontent-length: 11\r\n\r\nhello world";
const BROKEN_OFF: &str = "200 OK\r\ncontent-length: 11\r\n\r\nhello";

/// A hub with an empty cache, whose server gives each reply once. Also the requests' heads.
fn hub(replies: &'static [&str]) -> (Hub, TempDir, mpsc::Receiver<String>) {
    let (listener, cache) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempdir().unwrap());
    let hub = Hub::new(&format!("http://{}/", listener.local_addr().unwrap()), cache.path());
    let (sender, requests) = mpsc::channel();
    thread::spawn(move || {
        for (reply, mut stream) in replies.iter().zip(listener.incoming().flatten()) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            sender.send(lines.take_while(|line| !line.is_empty()).collect()).ok();
            write!(stream, "HTTP/1.1 {reply}").unwrap();
        }
    });
    (hub, cache, requests)
}

async fn content(hub: &Hub) -> Result<String, Error> {
    Ok(fs::read_to_string(hub.fetch(&FILE, |_| {}).await?).unwrap())
}

#[tokio::test]
async fn a_file_is_downloaded_once_to_where_other_clients_look() {
    let (hub, cache, requests) = hub(&[WHOLE]);
    let seen = Mutex::new(0);
    let path = hub.fetch(&FILE, |bytes| *seen.lock().unwrap() = bytes).await.unwrap();
    assert_eq!(path, cache.path().join("models--owner--model/snapshots/c0ffee/onnx/weights.bin"));
    assert_eq!(*seen.lock().unwrap(), 11);
    assert!(requests.recv().unwrap().starts_with("GET /owner/model/resolve/c0ffee/onnx/weights"));
    assert_eq!(content(&hub).await.unwrap(), "hello world");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[tokio::test]
async fn an_interrupted_download_goes_on_where_it_stopped() {
    let (hub, _cache, requests) = hub(&[BROKEN_OFF, "206 X\r\ncontent-length: 6\r\n\r\n world"]);
    assert!(matches!(content(&hub).await, Err(Error::Download { .. })));
    assert_eq!(content(&hub).await.unwrap(), "hello world");
    assert!(requests.iter().nth(1).unwrap().contains("range: bytes=5-"));
}

#[tokio::test]
async fn a_server_that_ignores_the_range_is_read_from_the_start() {
    let (hub, _cache, _) = hub(&[BROKEN_OFF, WHOLE]);
    assert!(content(&hub).await.is_err());
    assert_eq!(content(&hub).await.unwrap(), "hello world");
}

#[tokio::test]
async fn other_bytes_are_refused_and_not_kept() {
    let (hub, _cache, _) = hub(&["200 OK\r\n\r\n<html>Sign in to the Wi-Fi</html>", WHOLE]);
    assert!(content(&hub).await.unwrap_err().to_string().contains("SHA-256"));
    assert_eq!(content(&hub).await.unwrap(), "hello world");
}

#[tokio::test]
async fn two_downloads_at_once_make_one_request() {
    let (hub, _cache, _) = hub(&[WHOLE]);
    let (first, second) = tokio::join!(content(&hub), content(&hub));
    assert_eq!([first.unwrap(), second.unwrap()], ["hello world"; 2]);
}

#[tokio::test]
async fn a_changed_file_is_named() {
    let (hub, _cache, _) = hub(&[WHOLE]);
    let path = hub.fetch(&FILE, |_| {}).await.unwrap();
    fs::write(&path, "hello wOrld").unwrap();
    assert!(matches!(content(&hub).await, Err(Error::Damaged(named)) if named == path));
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_that_was_noted_as_checked_cannot_change_unnoticed() {
    let (hub, _cache, _) = hub(&[WHOLE]);
    let path = hub.fetch(&FILE, |_| {}).await.unwrap();
    let settle = || thread::sleep(std::time::Duration::from_millis(2_100));
    settle();
    assert_eq!(content(&hub).await.unwrap(), "hello world");
    assert!(path.with_added_extension("checked").exists());

    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fs::write(&path, "hello wOrld").unwrap();
    fs::File::open(&path).unwrap().set_modified(modified).unwrap();
    settle();
    for _ in 0..2 {
        assert!(matches!(content(&hub).await, Err(Error::Damaged(_))));
    }
}

#[tokio::test]
async fn a_refusal_gives_its_status() {
    let (hub, _cache, _) = hub(&["403 Forbidden\r\n\r\n"]);
    assert!(content(&hub).await.unwrap_err().to_string().contains("403"));
}

/// A folder in the file's place stands in for missing permissions, which do not stop root.
#[tokio::test]
async fn a_cache_that_cannot_be_written_is_not_blamed_on_the_network() {
    let (hub, _cache, _) = hub(&[WHOLE]);
    let folder = hub.folder(FILE.repository, FILE.commit);
    fs::create_dir_all(folder.join("onnx/weights.bin.incomplete")).unwrap();
    let error = content(&hub).await.unwrap_err().to_string();
    assert!(error.contains("HF_HUB_CACHE") && !error.contains("network"), "{error}");
}
