//! What the network has read, kept so that a request pays only for its new tokens.

use candle_core::Result;
use candle_nn::kv_cache::KvCache;

/// The dimension of the tokens, in keys and values of the shape (1, heads, tokens, head size).
const TOKENS: usize = 2;

/// Some tokens, and what each layer worked out from them.
pub(crate) struct Memory {
    pub tokens: Vec<u32>,
    pub layers: Vec<KvCache>,
}

/// The latest memories, the oldest first. Several are kept, since agents take turns at one model.
pub(crate) struct Memories {
    kept: Vec<Memory>,
    layers: usize,
    max_tokens: usize,
}

impl Memories {
    pub fn new(layers: usize, max_tokens: usize) -> Self {
        Self { kept: Vec::new(), layers, max_tokens }
    }

    /// A copy of the longest start of `prompt` that has been read before.
    pub fn recall(&self, prompt: &[u32]) -> Result<Memory> {
        // The last token is always read again: that gives the scores for the next one.
        let start = &prompt[..prompt.len().saturating_sub(1)];
        // Room for a long reply. A cache that fills up grows by itself.
        let empty = KvCache::new(TOKENS, self.max_tokens.min(prompt.len() + 1024));
        let mut memory = Memory { tokens: Vec::new(), layers: vec![empty; self.layers] };

        let matches = self.kept.iter().map(|old| (old, shared(&old.tokens, start)));
        if let Some((old, count @ 1..)) = matches.max_by_key(|(_, count)| *count) {
            for (new, old) in memory.layers.iter_mut().zip(&old.layers) {
                if let (Some(keys), Some(values)) = (old.k()?, old.v()?) {
                    let keys = keys.narrow(TOKENS, 0, count)?.contiguous()?;
                    new.append(&keys, &values.narrow(TOKENS, 0, count)?.contiguous()?)?;
                }
            }
            memory.tokens.extend(&start[..count]);
        }
        Ok(memory)
    }

    /// Keeps `memory`, in place of those that it continues and of the oldest.
    pub fn keep(&mut self, memory: Memory) {
        self.kept.retain(|old| !memory.tokens.starts_with(&old.tokens));
        self.kept.push(memory);
        while self.kept.len() > 1
            && self.kept.iter().map(Memory::room).sum::<usize>() > self.max_tokens
        {
            self.kept.remove(0);
        }
    }
}

impl Memory {
    /// The tokens that it has taken space for.
    fn room(&self) -> usize {
        self.layers.first().map_or(0, |layer| layer.k_cache().max_seq_len())
    }
}

fn shared(one: &[u32], other: &[u32]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}
