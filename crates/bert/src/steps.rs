//! The steps that a network is made of. Their `x` is a table with a row for each token.

use std::iter::zip;

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::{Matrix, prelude::*};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use crate::Error;

/// A model's file.
pub trait Weights {
    /// What a [`Norm`] adds to a variance, so that it never divides by zero.
    const EPSILON: f32;
    /// Whether a matrix has a row for each output, as in PyTorch, or a column, as in ONNX.
    const HAS_OUTPUTS_IN_ROWS: bool;

    /// The numbers that have this name in PyTorch's BERT.
    fn numbers(&mut self, name: &str) -> Result<Vec<f32>, Error>;
}

/// Multiplies each row by a matrix, and adds a bias.
pub struct Linear {
    matrix: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Reads the matrix, and arranges it for this processor.
    pub fn load<W: Weights>(weights: &mut W, name: &str) -> Result<Self, Error> {
        let bias = weights.numbers(&format!("{name}.bias"))?;
        let matrix = weights.numbers(&format!("{name}.weight"))?;
        let matrix = match W::HAS_OUTPUTS_IN_ROWS {
            true => table(&matrix, matrix.len() / bias.len()).transposed(),
            false => table(&matrix, bias.len()),
        };
        Ok(Self { matrix: GemmExecutor::<f32>::new().prepack_b(matrix), bias })
    }

    /// The new rows.
    pub fn apply(&self, x: &[f32]) -> Vec<f32> {
        let matrix = GemmInputB::Packed(&self.matrix);
        multiply(table(x, matrix.rows()), matrix, Some(&self.bias))
    }

    pub(crate) fn outputs(&self) -> usize {
        self.bias.len()
    }
}

/// Gives each row a mean of 0 and a variance of 1, and then scales and shifts each column.
pub struct Norm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Norm {
    /// Reads the norm that belongs to `owner`.
    pub fn load<W: Weights>(weights: &mut W, owner: &str) -> Result<Self, Error> {
        let mut read = |part| weights.numbers(&format!("{owner}.LayerNorm.{part}"));
        Ok(Self { scale: read("weight")?, bias: read("bias")?, epsilon: W::EPSILON })
    }

    /// Changes the rows in place.
    pub fn apply(&self, x: &mut [f32]) {
        for row in x.chunks_mut(self.scale.len()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                element_bias: Some(&self.bias),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

/// Keeps what is well above zero, and fades out the rest.
pub fn gelu(mut x: Vec<f32>) -> Vec<f32> {
    Gelu {}.map_mut(&mut x);
    x
}

/// Turns scores into shares that add up to 1.
pub fn softmax(scores: &mut [f32]) {
    Softmax::new_mut(scores).dispatch();
}

pub(crate) fn table(numbers: &[f32], columns: usize) -> Matrix<'_> {
    Matrix::from_data([numbers.len() / columns, columns], numbers)
}

pub(crate) fn multiply(left: Matrix, right: GemmInputB<f32>, bias: Option<&[f32]>) -> Vec<f32> {
    let mut product = vec![0.0; left.size(0) * right.cols()];
    let options = GemmOptions { bias: bias.map(BiasVector::Row), ..GemmOptions::default() };
    GemmExecutor::new()
        .gemm(&mut product, GemmInputA::Unpacked(left), right, options)
        .expect("a pinned model's sizes fit one another");
    product
}

pub(crate) fn add(sums: &mut [f32], others: &[f32]) {
    zip(sums, others).for_each(|(sum, other)| *sum += other);
}
