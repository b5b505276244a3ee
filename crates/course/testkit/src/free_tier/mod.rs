//! Stand-ins for the free tiers of Groq, Gemini and Ollama. Each enforces the service's documented
//! limits, in the service's own words, around a scripted model.
//!
//! Their clock is simulated. It moves only when a request is told to wait, and then it jumps to the
//! end of that wait, so the client is asked to wait for just a millisecond.

mod allowance;
mod gemini;
mod groq;
mod ollama;
mod written;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use self::written::Script;
use crate::{Lesson, Outcome, Reply, Request, Server, server::in_turn};

/// A service that a learner can use for nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    /// 30 requests and 8,000 tokens a minute, and 1,000 requests and 200,000 tokens a day.
    Groq,
    /// For Flash-Lite, 15 requests a minute and 500 a day. For other models, 5 and 20.
    Gemini,
    /// A context window of this many tokens. It is 4,096 with less than 24 GiB of GPU memory.
    Ollama(u64),
}

/// What a stand-in has done so far.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    /// The requests that the model answered.
    pub requests: u64,
    /// Their tokens, in and out, at four bytes of JSON to a token.
    pub tokens: u64,
    /// The requests that were turned away.
    pub refusals: u64,
    /// The requests that Ollama shortened without saying so.
    pub truncated: u64,
    /// How long the real service would have kept the client waiting.
    pub waited: Duration,
}

/// A stand-in on loopback, with a whole day's allowance.
pub struct FreeTier {
    service: Service,
    server: Server,
    tally: Arc<Mutex<Tally>>,
}

impl Service {
    /// The three, with Ollama at its smallest.
    pub const ALL: [Self; 3] = [Self::Groq, Self::Gemini, Self::Ollama(4096)];

    /// The value of `--provider`.
    pub fn provider(self) -> &'static str {
        match self {
            Self::Groq => "groq",
            Self::Gemini => "gemini",
            Self::Ollama(_) => "ollama",
        }
    }
}

impl FreeTier {
    /// Its model gives each of these [`chat`](crate::chat) replies in turn, and then the last for ever.
    pub fn start(service: Service, replies: impl IntoIterator<Item = Reply>) -> Self {
        let mut next = in_turn(Vec::from_iter(replies));
        Self::answering(service, move |_| next())
    }

    /// Its model works out a [`chat`](crate::chat) reply from each request that is let in. The
    /// stand-in counts that reply, cuts it at its limit, and streams it if the request asks.
    pub fn answering(
        service: Service,
        model: impl FnMut(&Request) -> Reply + Send + 'static,
    ) -> Self {
        let (mut script, tally) = (Script::new(model), Arc::new(Mutex::new(Tally::default())));
        let mut rules: Box<dyn Rules> = match service {
            Service::Groq => Box::new(groq::Groq::new()),
            Service::Gemini => Box::new(gemini::Gemini::default()),
            Service::Ollama(window) => Box::new(ollama::Ollama { window, loaded: None }),
        };
        let kept = Arc::clone(&tally);
        let server = Server::answering(move |request| {
            let mut tally = kept.lock().unwrap();
            rules.answer(request, &mut script, &mut tally).unwrap_or_else(|refusal| {
                tally.refusals += 1;
                refusal
            })
        });
        Self { service, server, tally }
    }

    /// Its base URL.
    pub fn url(&self) -> &str {
        self.server.url()
    }

    /// Every request so far, the refused ones too.
    pub fn requests(&self) -> Vec<Request> {
        self.server.requests()
    }

    /// What it has done so far.
    pub fn tally(&self) -> Tally {
        *self.tally.lock().unwrap()
    }

    /// The flags that point a lesson at it, apart from `--live`.
    pub fn flags(&self) -> [&str; 4] {
        ["--provider", self.service.provider(), "--base-url", self.url()]
    }
}

/// One service's behaviour. `Err` is a request that was turned away.
trait Rules: Send {
    fn answer(
        &mut self,
        request: &Request,
        script: &mut Script,
        tally: &mut Tally,
    ) -> Result<Reply, Reply>;
}

impl Lesson {
    /// Gives each run a key for the stand-ins.
    pub fn with_free_keys(self) -> Self {
        self.env("GROQ_API_KEY", "a-free-key").env("GEMINI_API_KEY", "a-free-key")
    }

    /// Runs it under `--live`, on the stand-in's default model. It needs [`Lesson::with_free_keys`].
    pub fn run_free(&self, tier: &FreeTier, args: &[&str], typed: &str) -> Outcome {
        self.run_typing(&[&["--live"], &tier.flags()[..], args].concat(), typed)
    }
}
