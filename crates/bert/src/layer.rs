//! One layer: each token takes in what the others hold, and then works on that alone.

use std::{iter::zip, ops::Range};

use rten_gemm::GemmInputB::Unpacked;
use rten_tensor::Matrix;

use crate::{
    Error, Linear, Norm, Weights, gelu, softmax,
    steps::{add, multiply, table},
};

const HEADS: usize = 12;

/// A layer's weights.
pub struct Layer {
    /// What each token looks for.
    pub query: Linear,
    /// What each token offers.
    pub key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    mlp_input: Linear,
    mlp_output: Linear,
    mlp_norm: Norm,
}

/// Some of the columns, in which tokens attend to one another apart from the rest.
pub struct Head {
    columns: Range<usize>,
    row_width: usize,
}

impl Layer {
    /// Reads the layer with this number.
    pub fn load(weights: &mut impl Weights, number: usize) -> Result<Self, Error> {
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

    /// `score(head, queries, keys)` says how much each token attends to each other one.
    pub fn apply(&self, x: &mut [f32], score: impl Fn(&Head, &[f32], &[f32]) -> Vec<f32>) {
        let [queries, keys, values] = [&self.query, &self.key, &self.value].map(|it| it.apply(x));
        let row_width = self.value.outputs();
        let (tokens, width) = (x.len() / row_width, row_width / HEADS);
        let mut mixed = vec![0.0; x.len()];
        for first in (0..row_width).step_by(width) {
            let head = Head { columns: first..first + width, row_width };
            let mut shares = score(&head, &queries, &keys);
            shares.chunks_mut(tokens).for_each(softmax);
            let taken = multiply(table(&shares, tokens), Unpacked(head.of(&values)), None);
            for (row, part) in zip(mixed.chunks_mut(row_width), taken.chunks(width)) {
                row[head.columns.clone()].copy_from_slice(part);
            }
        }
        add(x, &self.attention_output.apply(&mixed));
        self.attention_norm.apply(x);
        let inner = gelu(self.mlp_input.apply(x));
        add(x, &self.mlp_output.apply(&inner));
        self.mlp_norm.apply(x);
    }
}

impl Head {
    /// How well each row of `these` fits each row of `those`, with a row for each of `these`.
    pub fn compare(&self, these: &[f32], those: &[f32]) -> Vec<f32> {
        let mut fits = multiply(self.of(these), Unpacked(self.of(those).transposed()), None);
        // Or wider heads would have more extreme scores.
        let scale = (self.columns.len() as f32).sqrt().recip();
        fits.iter_mut().for_each(|fit| *fit *= scale);
        fits
    }

    fn of<'a>(&self, rows: &'a [f32]) -> Matrix<'a> {
        table(rows, self.row_width).slice((.., self.columns.clone()))
    }
}
