//! A matrix of weights, multiplied in whichever of candle's ways is quicker on this processor.

use candle_core::{
    Device, Module, Result, Tensor,
    quantized::{QMatMul, QTensor},
};

/// From this many tokens on, turning a matrix back into floats can pay for itself.
const MANY_TOKENS: usize = 32;

pub(crate) struct Matrix(QMatMul);

impl Matrix {
    pub fn new(weights: QTensor) -> Result<Self> {
        QMatMul::from_qtensor(weights).map(Self)
    }

    pub fn rows(&self, numbers: &[u32]) -> Result<Tensor> {
        self.0.embedding(&Tensor::new(numbers, &Device::Cpu)?)
    }

    /// `x` has a row for each token.
    pub fn apply(&self, x: &Tensor) -> Result<Tensor> {
        match &self.0 {
            QMatMul::QTensor(weights) if x.dim(0)? >= MANY_TOKENS && floats_are_quicker() => {
                x.matmul(&weights.dequantize(&Device::Cpu)?.t()?)
            }
            weights => weights.forward(x),
        }
    }
}

/// Without VNNI, candle multiplies 8-bit weights by one token at a time.
fn floats_are_quicker() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !is_x86_feature_detected!("avx512vnni") && !is_x86_feature_detected!("avxvnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
