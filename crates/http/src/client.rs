//! [`Http`]: sends a request, with retries, or answers it from a script or recording.

use std::{
    fmt, iter,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    Endpoint, Error, Piece, Protocol, Refusal, RefusalKind, Tape,
    connections::Connections,
    network::{Post, Response},
    protocol::PlainJson,
    recorder::Recorder,
    tape::LOOK_UP,
};

/// How long one try may take, unless the endpoint or [`Http::with_timeout`] says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Each wait is twice the last, unless the service names one.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The HTTP client for every service. Clones share their connections and any script or recording.
#[derive(Clone)]
pub struct Http {
    mode: Arc<Mode>,
    timeout: Option<Duration>,
    retries: usize,
    observer: Arc<dyn Fn(Event<'_>) + Send + Sync>,
}

enum Mode {
    Live(Connections, Option<Mutex<Recorder>>),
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
    /// A reply has arrived, with any key taken out. One from a tape has no `elapsed`.
    Reply { status: u16, body: &'a Value, elapsed: Option<Duration> },
    /// A try has failed, and the next comes after `wait`.
    Retry { error: &'a Error, wait: Duration },
    /// A request, or [`Http::finish`], is about to return this error.
    Failed(&'a Error),
}

impl Http {
    /// Talks to the real services.
    pub fn live() -> Self {
        Self::new(Mode::Live(Connections::default(), None))
    }

    /// Talks to the real services, and saves each exchange to a new file, without keys.
    pub fn record(path: impl Into<PathBuf>) -> Result<Self, Error> {
        // A path that cannot be written should fail before a request is paid for.
        let recorder = Mutex::new(Recorder::create(path.into())?);
        Ok(Self::new(Mode::Live(Connections::default(), Some(recorder))))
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
        Self { mode: Arc::new(mode), timeout: None, retries: 4, observer: Arc::new(|_| {}) }
    }

    /// Sets how long one try may take, or how long a stream may be silent. The default is 60 s.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Sets how many times a rate limit or a temporary fault is retried. The default is 4 times,
    /// after 0.5, 1, 2 and 4 s.
    pub fn with_retries(mut self, retries: usize) -> Self {
        self.retries = retries;
        self
    }

    /// Sets a recording's description, such as the name of its model. Call it before any request.
    pub fn with_about(self, about: impl Into<String>) -> Self {
        if let Mode::Live(_, Some(recorder)) = &*self.mode {
            recorder.lock().about = about.into();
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
        matches!(*self.mode, Mode::Live(..))
    }

    /// Posts `body` and returns the JSON object that came back.
    pub async fn post(&self, endpoint: &Endpoint, body: &Value) -> Result<Value, Error> {
        self.post_with(endpoint, body, &PlainJson).await
    }

    /// As [`Http::post`], for an API that has streams or errors of its own.
    ///
    /// `protocol` is shown a stream's pieces as they come. The result is the whole reply, which is
    /// also what a recording keeps.
    pub async fn post_with(
        &self,
        endpoint: &Endpoint,
        body: &Value,
        protocol: &dyn Protocol,
    ) -> Result<Value, Error> {
        (self.observer)(Event::Request { endpoint, body });
        let outcome = self.answer(self.post_of(endpoint, body, protocol)).await;
        outcome.inspect_err(|error| (self.observer)(Event::Failed(error)))
    }

    /// Asks a service about itself, with a GET if `body` is null. It is not retried or observed. A
    /// recording keeps the answer, but a replay does not have to ask for it.
    pub async fn look_up(&self, endpoint: &Endpoint, body: &Value) -> Result<Value, Error> {
        let path = endpoint.url()?.path().to_owned();
        let offline = || Error::Offline { service: endpoint.service.clone() };
        let network = match &*self.mode {
            Mode::Live(network, _) => network,
            Mode::Replay(tape) => return tape.lock().look_up(&path).ok_or_else(offline),
            Mode::Offline => return Err(offline()),
        };
        let post = self.post_of(endpoint, body, &PlainJson);
        let response = post.send(network, drop).await?;
        if let Some(refusal) = Refusal::read(post, &response) {
            return Err(Error::Refused(refusal.into()));
        }
        self.keep(&json!({LOOK_UP: path}), &response.body)?;
        Ok(response.body)
    }

    fn post_of<'a>(
        &self,
        endpoint: &'a Endpoint,
        body: &'a Value,
        protocol: &'a dyn Protocol,
    ) -> Post<'a> {
        let timeout = self.timeout.or(endpoint.timeout).unwrap_or(DEFAULT_TIMEOUT);
        Post { endpoint, body, protocol, timeout }
    }

    async fn answer(&self, post: Post<'_>) -> Result<Value, Error> {
        let Post { endpoint, body, protocol, .. } = post;
        match &*self.mode {
            Mode::Offline => Err(Error::Offline { service: endpoint.service.clone() }),
            Mode::Live(network, None) => self.send(network, post).await,
            Mode::Replay(tape) => {
                let response = tape.lock().play(&protocol.gist(body))?;
                self.accept(post, response, None)
            }
            Mode::Live(network, Some(recorder)) => {
                let (outcome, gist) = (self.send(network, post).await, protocol.gist(body));
                match &outcome {
                    Ok(reply) => recorder.lock().add(&gist, 200, reply)?,
                    Err(Error::Refused(no)) => recorder.lock().add(&gist, no.status, &no.body)?,
                    Err(_) => {}
                }
                outcome
            }
        }
    }

    /// If this is recording, adds an exchange that took place elsewhere, as with a local model.
    /// `gist` is what [`Protocol::gist`] would give.
    pub fn keep(&self, gist: &Value, reply: &Value) -> Result<(), Error> {
        match &*self.mode {
            Mode::Live(_, Some(recorder)) => recorder.lock().add(gist, 200, reply),
            _ => Ok(()),
        }
    }

    /// Fails if a tape has replies left over: the run did not go the way that the tape did.
    pub fn finish(&self) -> Result<(), Error> {
        let Mode::Replay(tape) = &*self.mode else { return Ok(()) };
        let outcome = tape.lock().check_used_up();
        outcome.inspect_err(|error| (self.observer)(Event::Failed(error)))
    }

    async fn send(&self, network: &Connections, post: Post<'_>) -> Result<Value, Error> {
        let has_shown = AtomicBool::new(false);
        let show = |piece: Piece| {
            // A call is shown from its start again, so only text counts.
            has_shown.fetch_or(piece.call.is_none(), Relaxed);
            post.protocol.show(piece);
        };
        let doubled = |wait: &Duration| Some(LONGEST_WAIT.min(*wait * 2));
        let mut backoffs = iter::successors(Some(FIRST_WAIT), doubled).take(self.retries);
        let mut place = post.endpoint.pace.place();
        // A caller that wants no retry does not want to wait either.
        if self.retries > 0 {
            place.let_others_go().await;
        }
        loop {
            let started = Instant::now();
            post.protocol.sending();
            let response = place.attempt(post.send(network, show)).await;
            let took = started.elapsed();
            let error = match response.and_then(|it| self.accept(post, it, Some(took))) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            if !error.may_have_been_served() {
                post.protocol.not_served();
            }
            // Do not retry once text has been shown, or it would be shown twice.
            let has_shown = has_shown.load(Relaxed);
            let wait = match (&error, backoffs.next().filter(|_| !has_shown)) {
                (Error::Refused(no), Some(ours)) if no.kind.is_retried() => no.wait.unwrap_or(ours),
                (Error::Dropped { .. }, Some(ours)) => ours,
                (Error::Dropped { endpoint, cause }, None) if has_shown => {
                    return Err(Error::BrokenOff {
                        endpoint: endpoint.clone(),
                        cause: cause.clone(),
                    });
                }
                _ => return Err(error),
            };
            (self.observer)(Event::Retry { error: &error, wait });
            match error.refusal_kind() {
                Some(RefusalKind::RateLimit) => place.reach_the_front(took).await,
                _ => place.leave(),
            }
            tokio::time::sleep_until((started + took + wait).into()).await;
        }
    }

    fn accept(
        &self,
        post: Post<'_>,
        response: Response,
        elapsed: Option<Duration>,
    ) -> Result<Value, Error> {
        (self.observer)(Event::Reply { status: response.status, body: &response.body, elapsed });
        match Refusal::read(post, &response) {
            Some(refusal) => Err(Error::Refused(refusal.into())),
            None if response.body.is_object() => Ok(response.body),
            None => Err(Error::unexpected(post.endpoint, "a JSON object")),
        }
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Http").field("live", &self.is_live()).finish_non_exhaustive()
    }
}
