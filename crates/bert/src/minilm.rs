//! all-MiniLM-L6-v2, a small BERT that gives texts of like meaning like vectors.

use std::path::Path;

use crate::{
    Error, Head, Layer, Norm, Weights,
    onnx::{Onnx, numbers},
    steps::add,
};

const WIDTH: usize = 384;
const LAYERS: usize = 6;

/// The embedding model's weights.
pub struct MiniLm {
    /// A row for each id. It is half of the model, so it stays as bytes until a row is needed.
    words: Vec<u8>,
    /// What is added to a word's row at each position.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

impl MiniLm {
    /// Reads the model's `model.onnx`.
    pub fn load(file: &Path) -> Result<Self, Error> {
        let weights = &mut Onnx::read(file)?;
        let mut positions = weights.numbers("embeddings.position_embeddings.weight")?;
        // BERT can read two texts at once. Here every token belongs to the first.
        let first_text = weights.numbers("embeddings.token_type_embeddings.weight")?;
        positions.chunks_mut(WIDTH).for_each(|row| add(row, &first_text));
        Ok(Self {
            positions,
            words: weights.bytes("embeddings.word_embeddings.weight")?,
            norm: Norm::load(weights, "embeddings")?,
            layers: (0..LAYERS).map(|n| Layer::load(weights, n)).collect::<Result<_, _>>()?,
        })
    }

    /// The vector of a text of at most 512 ids. Only its direction has a meaning.
    pub fn embed(&self, ids: &[usize]) -> Result<Vec<f32>, Error> {
        let mut x = Vec::with_capacity(ids.len() * WIDTH);
        for &id in ids {
            let row = self.words.chunks(WIDTH * size_of::<f32>()).nth(id);
            x.extend(numbers(row.ok_or("the model does not know a token")?));
        }
        add(&mut x, &self.positions);
        self.norm.apply(&mut x);
        self.layers.iter().for_each(|layer| layer.apply(&mut x, Head::compare));
        // Mean pooling: the text's vector has the direction of the average of its tokens' vectors.
        let mut sum = vec![0.0; WIDTH];
        x.chunks(WIDTH).for_each(|row| add(&mut sum, row));
        Ok(sum)
    }
}
