//! Scripts and recordings: one file format, played back strictly.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    Error,
    gist::{self, Gist},
    network::Response,
};

pub(crate) const VERSION: u64 = 1;
/// The field of `expect` that marks a [look-up](crate::Http::look_up), and holds its path.
pub(crate) const LOOK_UP: &str = "look_up";

/// Replies to play back: a script that someone wrote, or the recording of a live run.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tape {
    #[expect(dead_code, reason = "`parse` has read it already")]
    version: u64,
    kind: Kind,
    #[serde(default)]
    about: String,
    exchanges: Vec<Exchange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Scripted,
    Recorded,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Exchange {
    expect: Gist,
    #[serde(default = "ok")]
    status: u16,
    reply: Value,
}

fn ok() -> u16 {
    200
}

impl Tape {
    /// Reads the JSON text of a script or recording.
    pub fn parse(json: &str) -> Result<Self, Error> {
        let bad = |error: serde_json::Error| Error::BadTape(error.to_string());
        // The version comes first, since a later format may not parse as this one.
        match serde_json::from_str::<Value>(json).map_err(bad)?["version"].as_u64() {
            Some(version) if version != VERSION => Err(Error::TapeVersion(version)),
            _ => serde_json::from_str(json).map_err(bad),
        }
    }

    /// Whether the replies were written by someone, rather than sent by a service.
    pub fn is_scripted(&self) -> bool {
        self.kind == Kind::Scripted
    }

    /// The tape's description, such as which model it was recorded from.
    pub fn about(&self) -> &str {
        &self.about
    }

    /// The question, or search query, that the tape starts with.
    pub fn question(&self) -> Option<&str> {
        let expect = &self.requests().next()?.expect;
        expect.get("question").or(expect.get("query"))?.as_str()
    }

    /// Takes out the first reply that fits. It need not be the next: tools run concurrently.
    pub(crate) fn play(&mut self, actual: &Value) -> Result<Response, Error> {
        let difference = |exchange: &Exchange| gist::difference(&exchange.expect, actual);
        let Some(fit) = self.exchanges.iter().position(|each| difference(each).is_none()) else {
            // A tape may hold several conversations, so compare with this one's next request.
            let is_ours = |it: &&Exchange| it.expect.get("question") == actual.get("question");
            let next =
                self.requests().find(is_ours).or(self.requests().next()).and_then(difference);
            return Err(self.mismatch(next.unwrap_or("it has no reply left".into())));
        };
        let Exchange { status, reply, .. } = self.exchanges.remove(fit);
        Ok(Response { status, retry_after: None, body: reply })
    }

    pub(crate) fn look_up(&mut self, path: &str) -> Option<Value> {
        let is_it = |it: &Exchange| it.expect.get(LOOK_UP).is_some_and(|asked| asked == path);
        Some(self.exchanges.remove(self.exchanges.iter().position(is_it)?).reply)
    }

    fn requests(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter().filter(|it| !it.expect.contains_key(LOOK_UP))
    }

    pub(crate) fn check_used_up(&self) -> Result<(), Error> {
        match self.requests().count() {
            0 => Ok(()),
            left => Err(self.mismatch(format!("the run ended with {left} of its replies unused"))),
        }
    }

    fn mismatch(&self, difference: String) -> Error {
        let tape = if self.is_scripted() { "script" } else { "recording" };
        Error::Mismatch { tape, difference }
    }
}
