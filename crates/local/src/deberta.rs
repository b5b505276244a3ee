//! DeBERTa v3 base with a classifier on top: from a pair of texts, as tokens, to three chances.
//!
//! It is a BERT that knows the distance between two tokens, and not where each of them stands.
//! candle-transformers has this model too, but there it is several times slower.

use std::{collections::HashMap, path::Path};

use agent_bert::{Error, Head, Layer, Linear, Norm, Weights, gelu, softmax};
use candle_core::{DType, Device, Tensor};

/// The most tokens that it reads at once.
pub(crate) const MAX_TOKENS: usize = 512;
const WIDTH: usize = 768;
const LAYERS: usize = 12;
/// The distance between two tokens is rounded to one of this many, in each direction.
const DISTANCES: usize = 256;

pub(crate) struct Deberta {
    /// A row for each token, in 16-bit floats. It is half of the model.
    embedding: Tensor,
    norm: Norm,
    layers: Vec<(Layer, Distances)>,
    pooler: Linear,
    classifier: Linear,
}

/// A layer's query and key for each distance. No text changes them, so they are worked out once.
struct Distances {
    queries: Vec<f32>,
    keys: Vec<f32>,
}

impl Deberta {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = &mut File::read(path)?;
        let mut distances = file.numbers("encoder.rel_embeddings.weight")?;
        Norm::load(file, "encoder")?.apply(&mut distances);
        let layer = |number| {
            let layer = Layer::load(file, number)?;
            let (queries, keys) = (layer.query.apply(&distances), layer.key.apply(&distances));
            Ok((layer, Distances { queries, keys }))
        };
        Ok(Self {
            layers: (0..LAYERS).map(layer).collect::<Result<_, Error>>()?,
            embedding: file.take("embeddings.word_embeddings.weight")?,
            norm: Norm::load(file, "embeddings")?,
            pooler: Linear::load(file, "pooler.dense")?,
            classifier: Linear::load(file, "classifier")?,
        })
    }

    pub fn classify(&self, tokens: &[u32]) -> Result<Vec<f32>, Error> {
        let mut x = numbers(&self.embedding.index_select(&Tensor::new(tokens, &Device::Cpu)?, 0)?)?;
        self.norm.apply(&mut x);
        let last = tokens.len() as i64 - 1;
        let rows = Vec::from_iter((-last..=last).map(rounded));
        for (layer, distances) in &self.layers {
            layer.apply(&mut x, |head, queries, keys| distances.score(head, queries, keys, &rows));
        }
        // The first token stands for the whole pair.
        let mut chances = self.classifier.apply(&gelu(self.pooler.apply(&x[..WIDTH])));
        softmax(&mut chances);
        Ok(chances)
    }
}

impl Distances {
    /// One token attends to another by three scores: its query with the other's key, its query
    /// with their distance, and the other's key with their distance.
    ///
    /// `rows` has the row of each distance that occurs in the text, from the most negative one up.
    fn score(&self, head: &Head, queries: &[f32], keys: &[f32], rows: &[usize]) -> Vec<f32> {
        let (tokens, first, end) = (queries.len() / WIDTH, rows[0], rows[rows.len() - 1] + 1);
        let forwards = head.compare(queries, &self.keys[first * WIDTH..end * WIDTH]);
        let backwards = head.compare(keys, &self.queries[first * WIDTH..end * WIDTH]);
        let mut scores = head.compare(queries, keys);
        for (from, scores) in scores.chunks_mut(tokens).enumerate() {
            for (to, score) in scores.iter_mut().enumerate() {
                let at = |token| token * (end - first) + rows[from + tokens - 1 - to] - first;
                *score = (*score + forwards[at(from)] + backwards[at(to)]) / 3f32.sqrt();
            }
        }
        scores
    }
}

/// A distance's row in the model's table. Short ones are exact, and long ones share rows.
fn rounded(distance: i64) -> usize {
    let (exact, length) = ((DISTANCES / 2) as f32, distance.abs() as f32);
    let share = (length / exact).ln() / ((MAX_TOKENS - 1) as f32 / exact).ln();
    let length = if length <= exact { length } else { exact + (share * (exact - 1.0)).ceil() };
    (DISTANCES as f32 + length.copysign(distance as f32)).min(2.0 * DISTANCES as f32 - 1.0) as usize
}

/// The model's tensors, under the names that they would have in a plain BERT.
struct File(HashMap<String, Tensor>);

impl File {
    fn read(path: &Path) -> Result<Self, Error> {
        let all = candle_core::safetensors::load(path, &Device::Cpu)?.into_iter();
        let rename = |name: String| name.trim_start_matches("deberta.").replace("_proj", "");
        Ok(Self(all.map(|(name, tensor)| (rename(name), tensor)).collect()))
    }

    fn take(&mut self, name: &str) -> Result<Tensor, Error> {
        Ok(self.0.remove(name).ok_or_else(|| format!("the model's file lacks {name}"))?)
    }
}

impl Weights for File {
    const EPSILON: f32 = 1e-7;
    const HAS_OUTPUTS_IN_ROWS: bool = true;

    fn numbers(&mut self, name: &str) -> Result<Vec<f32>, Error> {
        numbers(&self.take(name)?)
    }
}

fn numbers(tensor: &Tensor) -> Result<Vec<f32>, Error> {
    Ok(tensor.to_dtype(DType::F32)?.flatten_all()?.to_vec1()?)
}
