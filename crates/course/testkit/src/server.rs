//! A real HTTP server on loopback that can misbehave in the ways that services do.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use serde_json::Value;

/// A server on a free port. It lives until the test's process ends.
pub struct Server {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

/// A request that the server received.
#[derive(Debug, Clone)]
pub struct Request {
    /// Such as `/search`.
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// The JSON body.
    pub body: Value,
}

/// What the server does with a request.
#[derive(Debug, Clone)]
pub enum Reply {
    /// Answers with a status, header lines and a body.
    Http(u16, String, String),
    /// Says nothing until the client gives up.
    Silence,
    /// Closes the connection.
    HangUp,
    /// Sends a body that never ends.
    Endless,
    /// Streams these pieces with a pause before each, and then closes the connection.
    Stream(Vec<String>, Duration),
    /// Streams this text, and then says nothing until the client gives up.
    Stall(String),
    /// Streams comments that never end.
    EndlessStream,
}

const STREAM_HEAD: &[u8] = b"HTTP/1.1 200 X\r\ncontent-type: text/event-stream\r\n\r\n";

/// A function that returns each reply in turn, and then the last one again and again.
pub(crate) fn in_turn(replies: Vec<Reply>) -> impl FnMut() -> Reply {
    let mut served = 0;
    move || {
        served += 1;
        replies[served.min(replies.len()) - 1].clone()
    }
}

impl Server {
    /// Gives each reply in turn, and then the last one again and again.
    pub fn start(replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut next = in_turn(Vec::from_iter(replies));
        Self::answering(move |_| next())
    }

    /// Works out each reply from its request.
    pub fn answering(mut answer: impl FnMut(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Ok(request) = Request::read(&stream) else { continue };
                let reply = answer(&request);
                log.lock().unwrap().push(request);
                thread::spawn(move || reply.write(stream));
            }
        });
        Self { url, requests }
    }

    /// Such as `http://127.0.0.1:50000`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Every request so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head: Vec<String> = head.collect();
        let path =
            head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> =
            headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body)?;
        let body = if body.is_empty() { Value::Null } else { serde_json::from_slice(&body)? };
        Ok(Self { path, headers, body })
    }

    /// The text of each chat message in this role, in order.
    pub fn said_by(&self, role: &str) -> Vec<&str> {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages
            .filter(|message| message["role"] == role)
            .filter_map(|message| message["content"].as_str())
            .collect()
    }
}

impl Reply {
    /// 200, with a JSON body.
    pub fn json(body: &Value) -> Self {
        Self::status(200, body)
    }

    /// Any status, with any body.
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Http(status, String::new(), body.to_string())
    }

    /// Adds a header.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Http(_, headers, _) = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }

    fn write(self, mut stream: TcpStream) -> io::Result<()> {
        match self {
            Self::Http(status, headers, body) => {
                let length = body.len();
                let head = format!(
                    "HTTP/1.1 {status} X\r\n{headers}connection: close\r\ncontent-length: {length}"
                );
                stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
            }
            Self::Silence => stream.read(&mut [0]).map(drop),
            Self::HangUp => Ok(()),
            Self::Stream(pieces, pause) => {
                stream.set_nodelay(true)?;
                stream.write_all(STREAM_HEAD)?;
                pieces.iter().try_for_each(|piece| {
                    thread::sleep(pause);
                    stream.write_all(piece.as_bytes())
                })
            }
            Self::Stall(text) => {
                stream.write_all(&[STREAM_HEAD, text.as_bytes()].concat())?;
                stream.read(&mut [0]).map(drop)
            }
            Self::EndlessStream => {
                stream.write_all(STREAM_HEAD)?;
                io::copy(&mut io::repeat(b':'), &mut stream).map(drop)
            }
            Self::Endless => {
                stream.write_all(b"HTTP/1.1 200 X\r\n\r\n")?;
                io::copy(&mut io::repeat(b' '), &mut stream).map(drop)
            }
        }
    }
}
