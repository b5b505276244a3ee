//! `--live`, `--record`, `--replay` and `--trace`: where a lesson's requests go.

use std::{
    path::PathBuf,
    sync::{
        Once, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use agent_http::{Event, Http, Tape};
use anyhow::{Context, Result};
use serde_json::Value;

use crate::{advice, local_flags::IsLocal, note, trace};

const MAX_TAPE_BYTES: u64 = 256 << 20;
const SCRIPTED: &str = "The service's replies are scripted, not real. Add --live for real ones.";
const RECORDED: &str = "The service's replies are recorded: played back from an earlier run.";

/// The flags of a lesson that calls a service.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Services", group = clap::ArgGroup::new("real").multiple(true))]
pub struct ServiceFlags {
    /// Call the real model or search service. Without this, nothing is spent
    #[arg(long, group = "real")]
    pub live: bool,
    /// Save a real run to a new file, without its keys
    #[arg(long, value_name = "FILE", requires = "real")]
    record: Option<PathBuf>,
    /// Play back a recording, or a script of your own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["live", "record"])]
    replay: Option<PathBuf>,
    /// Show each request, call and result
    #[arg(long)]
    pub trace: bool,
    /// Show the JSON of each request to a service, and of its reply
    #[arg(long)]
    wire: bool,
    /// How long to wait for one reply, or in a stream for its next piece [default: 60, or 600 for Ollama]
    #[arg(long, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: Option<u64>,
    #[command(flatten)]
    is_local: IsLocal,
    /// The `--record` file of a local run. The tools do not get it, since it can reach the network.
    #[arg(skip)]
    pub(crate) local_recorder: OnceLock<Http>,
}

impl ServiceFlags {
    /// The HTTP client. It uses the network under `--live`, else the `--replay` file, else
    /// `script`.
    pub fn http(&self, script: &str) -> Result<Http> {
        self.open(Some(script))
    }

    /// The same, for a lesson whose demonstration calls no service.
    pub fn http_without_script(&self) -> Result<Http> {
        self.open(None)
    }

    fn open(&self, script: Option<&str>) -> Result<Http> {
        let (http, notice) = match (&self.record, self.tape(script)?) {
            (record, _) if self.runs_locally() && !self.live => {
                if let Some(path) = record {
                    self.local_recorder.set(Http::record(path)?).ok();
                }
                (Http::offline(), None)
            }
            (Some(path), _) => (Http::record(path)?.with_about("A live run."), None),
            _ if self.live => (Http::live(), None),
            (_, Some(tape)) if tape.is_scripted() => (Http::replay(tape), Some(SCRIPTED)),
            (_, Some(tape)) => (Http::replay(tape), Some(RECORDED)),
            (_, None) => (Http::offline(), None),
        };
        // Print the notice at the first request, since there may be none. With `--trace`, print it
        // now, so that it does not interrupt the trace.
        let (is_traced, once) = (self.trace, Once::new());
        let announce = move || once.call_once(|| notice.iter().for_each(|text| note!("{text}")));
        if is_traced {
            announce();
        }
        let requests = self.wire.then(|| AtomicUsize::new(1));
        let offers_local = self.is_local.0 == Some(false);
        let observer = move |event: Event<'_>| {
            announce();
            match (&event, &requests) {
                (Event::Request { body, .. }, Some(requests)) => {
                    let number = requests.fetch_add(1, Ordering::Relaxed);
                    note!("Request {number}:\n{:#}\n", without_bulk(body));
                }
                (Event::Reply { status, body, .. }, Some(_)) => {
                    note!("Reply ({status}):\n{:#}\n", without_bulk(body));
                }
                (Event::Failed(error), _) => advice::on_http_error(error, offers_local),
                _ => {}
            }
            if let Event::Retry { error, wait } = event {
                let error = error.to_string();
                let cause = error.lines().next().unwrap_or_default();
                note!("Waiting {:.1} s to try again. {cause}", wait.as_secs_f64());
            } else if is_traced {
                trace::http(&event);
            }
        };
        let http = http.with_observer(observer);
        Ok(match self.timeout {
            Some(seconds) => http.with_timeout(Duration::from_secs(seconds)),
            None => http,
        })
    }

    /// Whether the replies come from the lesson's own script: no `--live`, `--local` or `--replay`.
    pub fn is_built_in(&self) -> bool {
        !self.live && !self.runs_locally() && self.replay.is_none()
    }

    /// Whether the replies were written by someone: the lesson's script, or one given by `--replay`.
    pub fn is_scripted(&self) -> Result<bool> {
        Ok(self.is_built_in() || self.tape(None)?.is_some_and(|tape| tape.is_scripted()))
    }

    /// Whether the replies are the local model's, now or in the `--replay` file.
    pub fn is_local(&self) -> Result<bool> {
        let was_local = |tape: Tape| tape.about().contains("(in this process");
        Ok(self.runs_locally() || self.tape(None)?.is_some_and(was_local))
    }

    /// The question that the user `gave`, else the `--replay` file's, else the `script`'s.
    pub fn question(&self, gave: Option<String>, script: &str) -> Result<String> {
        if let Some(question) = gave {
            return Ok(question);
        }
        let question = self.tape(Some(script))?.and_then(|tape| tape.question().map(str::to_owned));
        question
            .context("the --replay file does not start with a question. Give one as an argument.")
    }

    fn runs_locally(&self) -> bool {
        self.is_local.0 == Some(true)
    }

    fn tape(&self, script: Option<&str>) -> Result<Option<Tape>> {
        let Some(path) = &self.replay else { return Ok(script.map(Tape::parse).transpose()?) };
        let text = agent_tools::read_text(path, MAX_TAPE_BYTES)?;
        let tape = Tape::parse(&text).inspect_err(|error| advice::on_http_error(error, false));
        tape.map(Some).with_context(|| path.display().to_string())
    }
}

/// Shortens each long string that has no space in it: an image, a vector or encrypted reasoning.
fn without_bulk(json: &Value) -> Value {
    match json {
        Value::String(text) if !text.contains(' ') => agent_tools::cut(text, 2_000).into(),
        Value::Array(items) => items.iter().map(without_bulk).collect(),
        Value::Object(fields) => fields.iter().map(|(name, it)| (name, without_bulk(it))).collect(),
        other => other.clone(),
    }
}
