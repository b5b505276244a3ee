//! The transformer, a small BERT. Its `x` is always a table with a row for each token.

use std::{iter::zip, path::Path};

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, prelude::*};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::{
    Error,
    weights::{Weights, numbers},
};

const WIDTH: usize = 384;
const HEAD_WIDTH: usize = 32;
const LAYERS: usize = 6;

/// The loaded weights.
pub struct Network {
    /// A row for each id. It is half of the model, so it stays as bytes until a row is needed.
    words: Vec<u8>,
    /// What is added to a word's row at each position.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    mlp_input: Linear,
    mlp_output: Linear,
    mlp_norm: Norm,
}

struct Linear {
    matrix: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
}

impl Network {
    /// Reads the model's `model.onnx`.
    pub fn load(file: &Path) -> Result<Self, Error> {
        let weights = &mut Weights::read(file)?;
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
        self.norm.add_and_apply(&mut x, &self.positions);
        for layer in &self.layers {
            let attended = layer.attend(&x)?;
            layer.attention_norm.add_and_apply(&mut x, &attended);
            let mut inner = layer.mlp_input.apply(&x)?;
            Gelu {}.map_mut(&mut inner);
            layer.mlp_norm.add_and_apply(&mut x, &layer.mlp_output.apply(&inner)?);
        }
        // Mean pooling: the text's vector has the direction of the average of its tokens' vectors.
        let mut sum = vec![0.0; WIDTH];
        x.chunks(WIDTH).for_each(|row| add(&mut sum, row));
        Ok(sum)
    }
}

impl Layer {
    fn load(weights: &mut Weights, number: usize) -> Result<Self, Error> {
        let name = |part| format!("encoder.layer.{number}.{part}");
        Ok(Self {
            query: Linear::load(weights, &name("attention.self.query"))?,
            key: Linear::load(weights, &name("attention.self.key"))?,
            value: Linear::load(weights, &name("attention.self.value"))?,
            attention_output: Linear::load(weights, &name("attention.output.dense"))?,
            attention_norm: Norm::load(weights, &name("attention.output"))?,
            mlp_input: Linear::load(weights, &name("intermediate.dense"))?,
            mlp_output: Linear::load(weights, &name("output.dense"))?,
            mlp_norm: Norm::load(weights, &name("output"))?,
        })
    }

    /// Each head has some of the columns. In them, a token takes in the values of all the tokens,
    /// each by how well its key fits this token's query.
    fn attend(&self, x: &[f32]) -> Result<Vec<f32>, Error> {
        let all = [self.query.apply(x)?, self.key.apply(x)?, self.value.apply(x)?];
        let (tokens, mut mixed) = (x.len() / WIDTH, vec![0.0; x.len()]);
        for first in (0..WIDTH).step_by(HEAD_WIDTH) {
            let columns = first..first + HEAD_WIDTH;
            let [queries, keys, values] =
                all.each_ref().map(|it| table(it, WIDTH).slice((.., columns.clone())));
            let options = GemmOptions { alpha: (HEAD_WIDTH as f32).powf(-0.5), ..<_>::default() };
            let mut shares = multiply(queries, GemmInputB::Unpacked(keys.transposed()), options)?;
            shares.chunks_mut(tokens).for_each(|row| _ = Softmax::new_mut(row).dispatch());
            let values = GemmInputB::Unpacked(values);
            let head = multiply(table(&shares, tokens), values, GemmOptions::default())?;
            for (row, part) in zip(mixed.chunks_mut(WIDTH), head.chunks(HEAD_WIDTH)) {
                row[columns.clone()].copy_from_slice(part);
            }
        }
        self.attention_output.apply(&mixed)
    }
}

impl Linear {
    fn load(weights: &mut Weights, name: &str) -> Result<Self, Error> {
        let bias = weights.numbers(&format!("{name}.bias"))?;
        let matrix = weights.numbers(&format!("{name}.weight"))?;
        Ok(Self { matrix: GemmExecutor::<f32>::new().prepack_b(table(&matrix, bias.len())), bias })
    }

    fn apply(&self, x: &[f32]) -> Result<Vec<f32>, Error> {
        let matrix = GemmInputB::Packed(&self.matrix);
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..<_>::default() };
        multiply(table(x, matrix.rows()), matrix, options)
    }
}

impl Norm {
    fn load(weights: &mut Weights, owner: &str) -> Result<Self, Error> {
        let mut read = |part| weights.numbers(&format!("{owner}.LayerNorm.{part}"));
        Ok(Self { scale: read("weight")?, bias: read("bias")? })
    }

    fn add_and_apply(&self, x: &mut [f32], other: &[f32]) {
        add(x, other);
        for row in x.chunks_mut(WIDTH) {
            let mean = Sum::new(row).dispatch() / WIDTH as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / WIDTH as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-12).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

fn table(numbers: &[f32], columns: usize) -> Matrix<'_> {
    Matrix::from_data([numbers.len() / columns, columns], numbers)
}

fn multiply(
    left: Matrix,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
) -> Result<Vec<f32>, Error> {
    let mut product = vec![0.0; left.size(0) * right.cols()];
    GemmExecutor::new().gemm(&mut product, GemmInputA::Unpacked(left), right, options)?;
    Ok(product)
}

fn add(sums: &mut [f32], others: &[f32]) {
    zip(sums, others).for_each(|(sum, other)| *sum += other);
}
