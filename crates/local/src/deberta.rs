//! DeBERTa v3 base with a classifier on top: from a pair of texts, as tokens, to three chances.

use std::path::Path;

use candle_core::{D, DType, Device, Module, Result, Tensor};
use candle_nn::{LayerNorm, Linear, VarBuilder, layer_norm, linear, ops::softmax_last_dim};

/// The most tokens that it reads at once.
pub(crate) const MAX_TOKENS: usize = 512;
const WIDTH: usize = 768;
const HEADS: usize = 12;
const LAYERS: usize = 12;
const VOCABULARY: usize = 128_100;
/// The distance between two tokens is rounded to one of this many, in each direction.
const DISTANCES: usize = 256;

pub(crate) struct Deberta {
    /// A row for each token, in 16-bit floats. It is half of the model.
    embedding: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Linear,
    classifier: Linear,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    /// The query and the key of each distance. No text changes them, so they are worked out once.
    distance_queries: Tensor,
    distance_keys: Tensor,
    attention_output: Linear,
    attention_norm: LayerNorm,
    mlp_input: Linear,
    mlp_output: Linear,
    mlp_norm: LayerNorm,
}

/// The distances that occur in one text.
struct Distances {
    first: usize,
    count: usize,
    /// For each head and each pair of tokens, its distance, counted from `first`.
    table: Tensor,
}

impl Deberta {
    pub fn load(file: &Path) -> Result<Self> {
        let tensors = candle_core::safetensors::load(file, &Device::Cpu)?;
        let all = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let (embeddings, encoder) = (all.pp("deberta.embeddings"), all.pp("deberta.encoder"));
        let distances = encoder.get((2 * DISTANCES, WIDTH), "rel_embeddings.weight")?;
        let distances = norm(&encoder)?.forward(&distances)?;
        let layers = (0..LAYERS).map(|n| Layer::load(&encoder.pp("layer").pp(n), &distances));
        let halves = embeddings.to_dtype(DType::F16);
        Ok(Self {
            embedding: halves.get((VOCABULARY, WIDTH), "word_embeddings.weight")?,
            norm: norm(&embeddings)?,
            layers: layers.collect::<Result<_>>()?,
            pooler: linear(WIDTH, WIDTH, all.pp("pooler.dense"))?,
            classifier: linear(WIDTH, 3, all.pp("classifier"))?,
        })
    }

    pub fn classify(&self, tokens: &[u32]) -> Result<Vec<f32>> {
        let distances = Distances::among(tokens.len())?;
        let x = self.embedding.index_select(&Tensor::new(tokens, &Device::Cpu)?, 0)?;
        let mut x = self.norm.forward(&x.to_dtype(DType::F32)?)?;
        for layer in &self.layers {
            x = layer.attention_norm.forward(&(layer.attend(&x, &distances)? + x)?)?;
            let mixed = layer.mlp_output.forward(&layer.mlp_input.forward(&x)?.gelu_erf()?)?;
            x = layer.mlp_norm.forward(&(mixed + x)?)?;
        }
        // The first token stands for the whole pair.
        let pooled = self.pooler.forward(&x.narrow(0, 0, 1)?)?.gelu_erf()?;
        softmax_last_dim(&self.classifier.forward(&pooled)?)?.squeeze(0)?.to_vec1()
    }
}

impl Layer {
    fn load(layer: &VarBuilder, distances: &Tensor) -> Result<Self> {
        let square = |name| linear(WIDTH, WIDTH, layer.pp("attention").pp(name));
        let (query, key) = (square("self.query_proj")?, square("self.key_proj")?);
        Ok(Self {
            distance_queries: heads(&query, distances)?,
            distance_keys: heads(&key, distances)?,
            query,
            key,
            value: square("self.value_proj")?,
            attention_output: square("output.dense")?,
            attention_norm: norm(&layer.pp("attention.output"))?,
            mlp_input: linear(WIDTH, 4 * WIDTH, layer.pp("intermediate.dense"))?,
            mlp_output: linear(4 * WIDTH, WIDTH, layer.pp("output.dense"))?,
            mlp_norm: norm(&layer.pp("output"))?,
        })
    }

    /// One token attends to another by the sum of three scores: its query with the other's key,
    /// its query with their distance, and the other's key with their distance.
    fn attend(&self, x: &Tensor, distances: &Distances) -> Result<Tensor> {
        let (queries, keys) = (heads(&self.query, x)?, heads(&self.key, x)?);
        let with = |tokens: &Tensor, all: &Tensor| {
            tokens.matmul(&all.narrow(1, distances.first, distances.count)?.t()?)
        };
        let forwards = with(&queries, &self.distance_keys)?.gather(&distances.table, D::Minus1)?;
        let backwards = with(&keys, &self.distance_queries)?.t()?.contiguous()?;
        let scores =
            queries.matmul(&keys.t()?)? + forwards + backwards.gather(&distances.table, 1)?;
        let weights = softmax_last_dim(&(scores? / ((3 * WIDTH / HEADS) as f64).sqrt())?)?;
        let mixed = weights.matmul(&heads(&self.value, x)?)?;
        self.attention_output.forward(&mixed.transpose(0, 1)?.reshape(((), WIDTH))?)
    }
}

impl Distances {
    fn among(tokens: usize) -> Result<Self> {
        let last = tokens as i64 - 1;
        let (first, end) = (rounded(-last), rounded(last) + 1);
        let pairs =
            (0..=last).flat_map(|from| (0..=last).map(move |to| rounded(from - to) - first));
        let table = Tensor::from_iter(pairs, &Device::Cpu)?.reshape((1, tokens, tokens))?;
        let table = table.broadcast_as((HEADS, tokens, tokens))?.contiguous()?;
        Ok(Self { first: first as usize, count: (end - first) as usize, table })
    }
}

/// A distance's row in the model's table. Short ones are exact, and long ones share rows.
fn rounded(distance: i64) -> u32 {
    let (exact, length) = ((DISTANCES / 2) as f32, distance.abs() as f32);
    let share = (length / exact).ln() / ((MAX_TOKENS - 1) as f32 / exact).ln();
    let length = if length <= exact { length } else { exact + (share * (exact - 1.0)).ceil() };
    (DISTANCES as f32 + length.copysign(distance as f32)).min(2.0 * DISTANCES as f32 - 1.0) as u32
}

/// Applies `matrix` to each row of `x`, and deals the result out to the heads.
fn heads(matrix: &Linear, x: &Tensor) -> Result<Tensor> {
    matrix.forward(x)?.reshape(((), HEADS, WIDTH / HEADS))?.transpose(0, 1)?.contiguous()
}

fn norm(owner: &VarBuilder) -> Result<LayerNorm> {
    layer_norm(WIDTH, 1e-7, owner.pp("LayerNorm"))
}
