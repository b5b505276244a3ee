//! `--live`, `--record`, `--replay` and `--trace`: where a program's requests go.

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

use crate::{advice, chosen_model::ChosenModel, note, trace};

const MAX_TAPE_BYTES: u64 = 256 << 20;
const SCRIPTED: &str = "The service's replies are scripted, not real. Add --live for real ones.";
const RECORDED: &str = "The service's replies are recorded: played back from an earlier run.";

/// The flags of a program that calls a service.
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
    model: ChosenModel,
    /// The client for the network or for a file. It is opened once, so that it has one recording.
    #[arg(skip)]
    opened: OnceLock<Http>,
}

impl ServiceFlags {
    /// The HTTP client: the network under `--live`, else the `--replay` file, else offline.
    pub fn http(&self) -> Result<Http> {
        // The recorder of a local run can reach the network, so the tools do not get it.
        if self.model.is_local && !self.live {
            return Ok(self.observed(Http::offline(), None));
        }
        self.recorder()
    }

    /// The same, but `script` stands in for the service unless there is `--live` or `--replay`.
    pub fn http_or(&self, script: &str) -> Result<Http> {
        if self.live || self.replay.is_some() {
            return self.http();
        }
        Ok(self.playing(Tape::parse(script)?))
    }

    /// Fails if the `--replay` file has replies left: this run did not go the way that one did.
    pub fn finish(&self) -> Result<()> {
        Ok(self.opened.get().map_or(Ok(()), Http::finish)?)
    }

    /// The client that writes the `--record` file, if there is one.
    pub(crate) fn recorder(&self) -> Result<Http> {
        if let Some(http) = self.opened.get() {
            return Ok(http.clone());
        }
        let http = match (&self.record, self.tape(None)?) {
            (Some(path), _) => self.observed(Http::record(path)?.with_about("A live run."), None),
            _ if self.live => self.observed(Http::live(), None),
            (_, Some(tape)) => self.playing(tape),
            (_, None) => self.observed(Http::offline(), None),
        };
        Ok(self.opened.get_or_init(|| http).clone())
    }

    fn playing(&self, tape: Tape) -> Http {
        let notice = if tape.is_scripted() { SCRIPTED } else { RECORDED };
        self.observed(Http::replay(tape), Some(notice))
    }

    fn observed(&self, http: Http, notice: Option<&'static str>) -> Http {
        // Print the notice at the first request, since there may be none. With `--trace`, print it
        // now, so that it does not interrupt the trace.
        static ANNOUNCED: Once = Once::new();
        let announce = move || notice.iter().for_each(|it| ANNOUNCED.call_once(|| note!("{it}")));
        let is_traced = self.trace;
        if is_traced {
            announce();
        }
        let requests = self.wire.then(|| AtomicUsize::new(1));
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
                (Event::Failed(error), _) => advice::on_http_error(error),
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
        match self.timeout {
            Some(seconds) => http.with_timeout(Duration::from_secs(seconds)),
            None => http,
        }
    }

    /// Whether the program's own script replies: no `--live`, `--local`, `--play` or `--replay`.
    pub fn is_built_in(&self) -> bool {
        !self.live && !self.model.is_local && !self.model.is_played && self.replay.is_none()
    }

    /// Whether the replies are written by someone: in a script, or under `--play`.
    pub fn is_scripted(&self) -> Result<bool> {
        let is_a_script = self.tape(None)?.is_some_and(|tape| tape.is_scripted());
        Ok(self.is_built_in() || self.model.is_played || is_a_script)
    }

    /// Whether the replies are the local model's, now or in the `--replay` file.
    pub fn is_local(&self) -> Result<bool> {
        let was_local = |tape: Tape| tape.about().contains("(in this process");
        Ok(self.model.is_local || self.tape(None)?.is_some_and(was_local))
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

    fn tape(&self, script: Option<&str>) -> Result<Option<Tape>> {
        let Some(path) = &self.replay else { return Ok(script.map(Tape::parse).transpose()?) };
        let text = agent_tools::read_text(path, MAX_TAPE_BYTES)?;
        let tape = Tape::parse(&text).inspect_err(advice::on_http_error);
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
