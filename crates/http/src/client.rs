//! [`Http`]: sends a request, with retries, or answers it from a tape.

use std::{
    fmt,
    path::PathBuf,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use backon::{ExponentialBuilder, Retryable};
use serde_json::Value;

use crate::{
    Endpoint, Error, Refusal, Tape,
    network::{Listener, Network, Response},
    recorder::Recorder,
};

/// Four more tries, after 0.5, 1, 2 and 4 s unless the service names a wait.
const RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(4);

/// The way out to every service. Clones share their connections and their tape.
#[derive(Clone)]
pub struct Http {
    mode: Arc<Mode>,
    timeout: Option<Duration>,
    observer: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

enum Mode {
    Live(Network),
    Record(Network, Mutex<Recorder>),
    Replay(Mutex<Tape>),
    Offline,
}

/// Something that happened to a request, for [`Http::with_observer`].
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Event<'a> {
    /// A request is about to be sent, or looked up on the tape.
    Request { endpoint: &'a Endpoint, body: &'a Value },
    /// A reply has arrived.
    Reply { status: u16, elapsed: Duration },
    /// A try has failed, and the next comes after `wait`.
    Retry { error: &'a Error, wait: Duration },
}

impl Http {
    /// How long one try may take, unless the endpoint or [`Http::with_timeout`] says otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

    /// Talks to the real services.
    pub fn live() -> Self {
        Self::new(Mode::Live(Network::default()))
    }

    /// Talks to the real services, and saves each exchange to a new file, without keys.
    pub fn record(path: impl Into<PathBuf>) -> Result<Self, Error> {
        // A path that cannot be written should fail before a request is paid for.
        let recorder = Mutex::new(Recorder::create(path.into())?);
        Ok(Self::new(Mode::Record(Network::default(), recorder)))
    }

    /// Answers from `tape`, and never opens a connection.
    pub fn replay(tape: Tape) -> Self {
        Self::new(Mode::Replay(Mutex::new(tape)))
    }

    /// Refuses every request, for a run that is not meant to need one.
    pub fn offline() -> Self {
        Self::new(Mode::Offline)
    }

    fn new(mode: Mode) -> Self {
        Self { mode: Arc::new(mode), timeout: None, observer: Arc::new(|_| {}) }
    }

    /// Sets how long one try may take, or how long a stream may be silent.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Sets what a recording says of itself, such as its model, before its first exchange.
    pub fn with_about(self, about: impl Into<String>) -> Self {
        if let Mode::Record(_, recorder) = &*self.mode {
            lock(recorder).about = about.into();
        }
        self
    }

    /// Calls `observer` with each [`Event`]. This crate prints nothing itself.
    pub fn with_observer(mut self, observer: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.observer = Arc::new(observer);
        self
    }

    /// Whether requests reach real services.
    pub fn is_live(&self) -> bool {
        matches!(*self.mode, Mode::Live(_) | Mode::Record(..))
    }

    /// Posts `body` and returns the JSON object that came back.
    pub async fn post(&self, endpoint: &Endpoint, body: &Value) -> Result<Value, Error> {
        self.post_streamed(endpoint, body, &|_| {}).await
    }

    /// As [`Http::post`], for a chat request that may be answered with a stream.
    ///
    /// `listener` gets the text as it comes, and the result is the whole completion, which is
    /// also what a recording keeps. A reply that is not streamed gives `listener` nothing.
    pub async fn post_streamed(
        &self,
        endpoint: &Endpoint,
        body: &Value,
        listener: &(dyn Fn(&str) + Send + Sync),
    ) -> Result<Value, Error> {
        (self.observer)(Event::Request { endpoint, body });
        match &*self.mode {
            Mode::Offline => Err(Error::Offline { service: endpoint.service.clone() }),
            Mode::Live(network) => self.send(network, endpoint, body, listener).await,
            Mode::Replay(tape) => {
                let response = lock(tape).play(body)?;
                accept(endpoint, body, response)
            }
            Mode::Record(network, recorder) => {
                let outcome = self.send(network, endpoint, body, listener).await;
                match &outcome {
                    Ok(reply) => lock(recorder).add(body, 200, reply)?,
                    Err(Error::Refused(no)) => lock(recorder).add(body, no.status, &no.body)?,
                    Err(_) => {}
                }
                outcome
            }
        }
    }

    /// If this is recording, adds an exchange that took place elsewhere, as with a local model.
    pub fn keep(&self, request: &Value, reply: &Value) -> Result<(), Error> {
        match &*self.mode {
            Mode::Record(_, recorder) => lock(recorder).add(request, 200, reply),
            _ => Ok(()),
        }
    }

    /// Fails if a tape has replies left over: the run did not go the way that the tape did.
    pub fn finish(&self) -> Result<(), Error> {
        match &*self.mode {
            Mode::Replay(tape) => lock(tape).check_used_up(),
            _ => Ok(()),
        }
    }

    async fn send(
        &self,
        network: &Network,
        endpoint: &Endpoint,
        body: &Value,
        listener: Listener<'_>,
    ) -> Result<Value, Error> {
        let timeout = self.timeout.or(endpoint.timeout).unwrap_or(Self::DEFAULT_TIMEOUT);
        let has_shown = AtomicBool::new(false);
        let show = |text: &str| {
            if !text.is_empty() {
                has_shown.store(true, Relaxed);
                listener(text);
            }
        };
        let attempt = || async {
            let started = Instant::now();
            let response = network.send(endpoint, body, timeout, &show).await?;
            let (status, elapsed) = (response.status, started.elapsed());
            (self.observer)(Event::Reply { status, elapsed });
            accept(endpoint, body, response)
        };
        let outcome = attempt
            .retry(RETRIES)
            // A second try would show its text after the first one's.
            .when(|_| !has_shown.load(Relaxed))
            // `backoff` is `None` once the tries are used up, and `None` ends the retrying.
            .adjust(|error, backoff| match error {
                Error::Refused(no) if no.kind.is_retried() => {
                    backoff.map(|ours| no.wait.unwrap_or(ours))
                }
                Error::Dropped { .. } => backoff,
                _ => None,
            })
            .notify(|error, wait| (self.observer)(Event::Retry { error, wait }));
        match outcome.await {
            Err(Error::Dropped { endpoint, cause }) if has_shown.load(Relaxed) => {
                Err(Error::BrokenOff { endpoint, cause })
            }
            outcome => outcome,
        }
    }
}

fn accept(endpoint: &Endpoint, request: &Value, response: Response) -> Result<Value, Error> {
    if Refusal::is_in(&response) {
        Err(Error::Refused(Box::new(Refusal::read(endpoint, request, response))))
    } else if response.body.is_object() {
        Ok(response.body)
    } else {
        Err(Error::unexpected(endpoint, "a JSON object"))
    }
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Http").field("live", &self.is_live()).finish_non_exhaustive()
    }
}
