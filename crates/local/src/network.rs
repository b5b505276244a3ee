//! The transformer: from tokens to a score for each token that could come next.

use candle_core::{Device, Result, Tensor};
use candle_nn::{
    kv_cache::KvCache,
    ops::{rms_norm, softmax_last_dim, swiglu},
    rotary_emb::rope,
};

use crate::{config::Config, matrix::Matrix, memory::Memory, weights::Weights};

pub(crate) struct Network {
    pub config: Config,
    /// A row for each token. It also turns the last layer's output into scores.
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Tensor,
}

struct Layer {
    attention_norm: Tensor,
    query: Matrix,
    key: Matrix,
    value: Matrix,
    attention_output: Matrix,
    mlp_norm: Tensor,
    mlp_input: Matrix,
    mlp_output: Matrix,
}

/// Where the new tokens stand, in the forms that attention needs.
struct Positions {
    cos: Tensor,
    sin: Tensor,
    /// Minus infinity where a token would see one that comes after it.
    mask: Tensor,
}

impl Network {
    pub fn load(config: Config, weights: &Weights) -> Result<Self> {
        let embedding = weights.matrix("embed_tokens", config.vocab_size, config.hidden_size)?;
        let layers = (0..config.num_hidden_layers).map(|n| Layer::load(n, &config, weights));
        let layers = layers.collect::<Result<_>>()?;
        Ok(Self { embedding, layers, norm: weights.vector("norm", config.hidden_size)?, config })
    }

    /// Reads `tokens` after those in `memory`, adds them to it, and scores the next token.
    pub fn read(&self, tokens: &[u32], memory: &mut Memory) -> Result<Vec<f32>> {
        let config = &self.config;
        let positions = Positions::new(memory.tokens.len(), tokens.len(), config)?;
        let mut x = self.embedding.rows(tokens)?;
        x = (x * config.embedding_multiplier)?;
        for (layer, cache) in self.layers.iter().zip(&mut memory.layers) {
            let attended = layer.attend(&x, &positions, cache, config)?;
            x = (&x + attended * config.residual_multiplier)?;
            x = (&x + layer.mlp(&x, config)? * config.residual_multiplier)?;
        }
        memory.tokens.extend(tokens);

        let last = rms_norm(&x.narrow(0, tokens.len() - 1, 1)?, &self.norm, config.rms_norm_eps)?;
        (self.embedding.apply(&last)? / config.logits_scaling)?.squeeze(0)?.to_vec1()
    }
}

impl Layer {
    fn load(number: usize, config: &Config, weights: &Weights) -> Result<Self> {
        let (hidden, inner) = (config.hidden_size, config.shared_intermediate_size);
        let shared = config.num_key_value_heads * config.head_size();
        let vector = |name| weights.vector(&format!("layers.{number}.{name}"), hidden);
        let matrix =
            |name, rows, columns| weights.matrix(&format!("layers.{number}.{name}"), rows, columns);
        Ok(Self {
            attention_norm: vector("input_layernorm")?,
            query: matrix("self_attn.q_proj", hidden, hidden)?,
            key: matrix("self_attn.k_proj", shared, hidden)?,
            value: matrix("self_attn.v_proj", shared, hidden)?,
            attention_output: matrix("self_attn.o_proj", hidden, hidden)?,
            mlp_norm: vector("post_attention_layernorm")?,
            mlp_input: matrix("shared_mlp.input_linear", 2 * inner, hidden)?,
            mlp_output: matrix("shared_mlp.output_linear", hidden, inner)?,
        })
    }

    fn attend(
        &self,
        x: &Tensor,
        positions: &Positions,
        cache: &mut KvCache,
        config: &Config,
    ) -> Result<Tensor> {
        let (count, size) = (x.dim(0)?, config.head_size());
        let x = rms_norm(x, &self.attention_norm, config.rms_norm_eps)?;
        let heads = |matrix: &Matrix| {
            matrix.apply(&x)?.reshape((1, count, (), size))?.transpose(1, 2)?.contiguous()
        };
        let rotated = |matrix| rope(&heads(matrix)?, &positions.cos, &positions.sin);
        let (keys, values) = cache.append(&rotated(&self.key)?, &heads(&self.value)?)?;

        // Several query heads share one head of keys. Stacked, they need no copy of the cache.
        let queries = (rotated(&self.query)? * config.attention_multiplier)?;
        let queries = queries.reshape((config.num_key_value_heads, (), size))?;
        let mut scores = queries.matmul(&keys.squeeze(0)?.t()?)?;
        if count > 1 {
            let by_head = scores.reshape((config.num_attention_heads, count, ()))?;
            scores = by_head.broadcast_add(&positions.mask)?.reshape(scores.shape())?;
        }
        let mixed = softmax_last_dim(&scores)?.matmul(&values.squeeze(0)?)?;
        let mixed = mixed.reshape(((), count, size))?.transpose(0, 1)?.reshape((count, ()))?;
        self.attention_output.apply(&mixed)
    }

    fn mlp(&self, x: &Tensor, config: &Config) -> Result<Tensor> {
        let x = rms_norm(x, &self.mlp_norm, config.rms_norm_eps)?;
        self.mlp_output.apply(&swiglu(&self.mlp_input.apply(&x)?)?)
    }
}

impl Positions {
    fn new(first: usize, count: usize, config: &Config) -> Result<Self> {
        let (end, pairs) = (first + count, config.head_size() / 2);
        let table = |columns: usize, cell: &dyn Fn(usize, usize) -> f32| {
            let cells = (first..end).flat_map(|row| (0..columns).map(move |it| cell(row, it)));
            Tensor::from_iter(cells, &Device::Cpu)?.reshape((count, columns))
        };
        let angles = table(pairs, &|position, pair| {
            position as f32 / config.rope_theta.powf(pair as f32 / pairs as f32)
        })?;
        let mask = table(end, &|own, seen| if seen > own { f32::NEG_INFINITY } else { 0.0 })?;
        Ok(Self { cos: angles.cos()?, sin: angles.sin()?, mask })
    }
}
