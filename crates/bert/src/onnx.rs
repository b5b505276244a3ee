//! The numbers in MiniLM's ONNX file, by the names that they had in PyTorch.

use std::{collections::HashMap, fs::File, path::Path};

use rten_onnx::onnx::ModelProto;

use crate::{Error, Weights};

pub(crate) struct Onnx(HashMap<String, Vec<u8>>);

impl Onnx {
    pub fn read(file: &Path) -> Result<Self, Error> {
        let graph = ModelProto::parse_file(File::open(file)?)?.graph.unwrap_or_default();
        let tensors = graph.initializer.into_iter();
        let mut all =
            HashMap::from_iter(tensors.filter_map(|it| Some((it.name?, it.raw_data?.take()))));
        // A matrix has lost its name, but the step that uses it has one like `/a/b/MatMul`.
        for step in graph.node {
            if let Some(path) = step.name.as_ref().and_then(|it| it.strip_suffix("/MatMul"))
                && let Some(matrix) = step.input.last().and_then(|name| all.remove(name))
            {
                all.insert(path.trim_start_matches('/').replace('/', ".") + ".weight", matrix);
            }
        }
        Ok(Self(all))
    }

    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>, Error> {
        Ok(self.0.remove(name).ok_or_else(|| format!("the model's file lacks {name}"))?)
    }
}

impl Weights for Onnx {
    const EPSILON: f32 = 1e-12;
    const HAS_OUTPUTS_IN_ROWS: bool = false;

    fn numbers(&mut self, name: &str) -> Result<Vec<f32>, Error> {
        Ok(numbers(&self.bytes(name)?).collect())
    }
}

pub(crate) fn numbers(bytes: &[u8]) -> impl Iterator<Item = f32> {
    bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes)
}
