//! Writes a reply's tokens, one at a time.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use crate::{
    error::Result,
    memory::{Memories, Memory},
    network::Network,
    sampler::Sampler,
};

/// Enough to be quick, and few enough that a request which nobody wants any more ends soon.
const TOKENS_AT_ONCE: usize = 128;

pub(crate) struct Engine {
    network: Network,
    memories: Memories,
    /// The tokens of prompts that were not in the cache.
    pub tokens_read: Arc<AtomicU64>,
}

/// What to write.
pub(crate) struct Job<'a> {
    pub prompt: &'a [u32],
    pub sampler: Sampler,
    /// A token that must not be written.
    pub banned: Option<u32>,
    /// Asked before each piece of work.
    pub is_wanted: &'a (dyn Fn() -> bool + Sync),
}

impl Engine {
    pub fn new(network: Network, context_tokens: usize) -> Self {
        let memories = Memories::new(network.config.num_hidden_layers, context_tokens);
        Self { network, memories, tokens_read: Arc::default() }
    }

    /// Hands each token to `take`, until that has had enough or the job is no longer wanted.
    pub fn write(
        &mut self,
        job: Job,
        take: impl FnMut(u32) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut memory = self.memories.recall(job.prompt)?;
        let outcome = self.write_after(&mut memory, job, take);
        // Whatever ended the job, what has been read so far is sound.
        self.memories.keep(memory);
        outcome
    }

    fn write_after(
        &self,
        memory: &mut Memory,
        mut job: Job,
        mut take: impl FnMut(u32) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let mut scores = Vec::new();
        for tokens in job.prompt[memory.tokens.len()..].chunks(TOKENS_AT_ONCE) {
            if !(job.is_wanted)() {
                return Ok(());
            }
            scores = self.network.read(tokens, memory)?;
            self.tokens_read.fetch_add(tokens.len() as u64, Ordering::Relaxed);
        }
        loop {
            if let Some(score) = job.banned.and_then(|token| scores.get_mut(token as usize)) {
                *score = f32::NEG_INFINITY;
            }
            let token = job.sampler.pick(&scores)?;
            if take(token)?.is_break() || !(job.is_wanted)() {
                return Ok(());
            }
            scores = self.network.read(&[token], memory)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use candle_core::quantized::GgmlDType;
    use serde_json::Value;

    use super::*;
    use crate::{DEFAULT_MODEL, config::Config, files, weights::Weights};

    /// The prompts share their first tokens, so this also proves the cache right.
    #[tokio::test]
    #[ignore = "needs the local model"]
    async fn unquantised_it_writes_the_same_tokens_as_transformers() {
        let (folder, _) = files::find(DEFAULT_MODEL, |_, _| {}).await.unwrap();
        let weights = Weights::open(&folder, GgmlDType::F32).unwrap();
        let network = Network::load(Config::read(&folder).unwrap(), &weights).unwrap();
        let mut engine = Engine::new(network, 8192);

        let reference = include_str!("../tests/local-model/reference/transformers.json");
        for case in reference.parse::<Value>().unwrap()["cases"].as_array().unwrap() {
            let tokens = |key: &str| serde_json::from_value::<Vec<u32>>(case[key].clone()).unwrap();
            let (prompt, theirs, mut ours) = (tokens("prompt"), tokens("reply"), Vec::new());
            let sampler = Sampler::new(None, None).unwrap();
            let job = Job { prompt: &prompt, sampler, banned: None, is_wanted: &|| true };
            let take = |token| {
                ours.push(token);
                let wants_more = ours.len() < theirs.len();
                Ok(if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            };
            engine.write(job, take).unwrap();
            assert_eq!(ours, theirs, "{}", case["name"]);
        }
    }
}
