//! `--live`, `--record`, `--replay` and `--trace`: where a lesson's requests go.

use std::{path::PathBuf, sync::Once, time::Duration};

use agent_http::{Event, Http, Tape};
use anyhow::{Context, Result};

use crate::{note, trace};

const MAX_TAPE_BYTES: u64 = 256 << 20;
const EMPTY_SCRIPT: &str = r#"{"version": 1, "kind": "scripted", "exchanges": []}"#;

/// The flags of a lesson that calls a service.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Services")]
pub struct ServiceFlags {
    /// Call the real service. Without this, nothing is sent and nothing is spent
    #[arg(long)]
    pub live: bool,
    /// Save the live run to a new file, without its keys
    #[arg(long, value_name = "FILE", requires = "live")]
    record: Option<PathBuf>,
    /// Play back a recording, or a script of your own
    #[arg(long, value_name = "FILE", conflicts_with_all = ["live", "record"])]
    replay: Option<PathBuf>,
    /// Show each request, call and result
    #[arg(long)]
    pub trace: bool,
    /// How long to wait for one reply
    #[arg(long, value_name = "SECONDS", default_value_t = Http::DEFAULT_TIMEOUT.as_secs(), value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
}

impl ServiceFlags {
    /// The way out: the network under `--live`, else the `--replay` file, else the lesson's `script`.
    pub fn http(&self, script: &str) -> Result<Http> {
        let (http, notice) = match (&self.record, self.live) {
            (Some(path), _) => {
                (Http::record(path)?, Some(format!("Recording to {}.", path.display())))
            }
            (None, true) => (Http::live(), None),
            (None, false) => {
                let tape = self.tape(script)?;
                let notice = if tape.is_scripted() {
                    "The service's replies are scripted: written for the course. Add --live for real ones."
                } else {
                    "The service's replies are recorded: played back from an earlier run."
                };
                (Http::replay(tape), Some(notice.to_owned()))
            }
        };
        // The notice waits for the first request, as there may be none, but not to break into a trace.
        let (is_traced, once) = (self.trace, Once::new());
        let announce =
            move || once.call_once(|| notice.iter().for_each(|notice| note!("{notice}")));
        if is_traced && script != EMPTY_SCRIPT {
            announce();
        }
        let observer = move |event: Event<'_>| {
            announce();
            if let Event::Retry { error, wait } = event {
                let error = error.to_string();
                let cause = error.lines().next().unwrap_or_default();
                note!("Waiting {:.1} s to try again. {cause}", wait.as_secs_f64());
            } else if is_traced {
                trace::http(&event);
            }
        };
        Ok(http.with_timeout(Duration::from_secs(self.timeout)).with_observer(observer))
    }

    /// The same, for a lesson whose demonstration calls no service.
    pub fn http_without_script(&self) -> Result<Http> {
        self.http(EMPTY_SCRIPT)
    }

    /// Whether the replies come from the lesson's own script: there is no `--live` or `--replay`.
    pub fn is_built_in(&self) -> bool {
        !self.live && self.replay.is_none()
    }

    /// The question that the user `gave`, else the `--replay` file's, else the `script`'s.
    pub fn question(&self, gave: Option<String>, script: &str) -> Result<String> {
        if let Some(question) = gave {
            return Ok(question);
        }
        let question = self.tape(script)?.question().map(str::to_owned);
        question
            .context("the --replay file does not start with a question. Give one as an argument.")
    }

    fn tape(&self, script: &str) -> Result<Tape> {
        let Some(path) = &self.replay else { return Ok(Tape::parse(script)?) };
        let text = agent_tools::read_text(path, MAX_TAPE_BYTES)?;
        Tape::parse(&text).with_context(|| path.display().to_string())
    }
}
