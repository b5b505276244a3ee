//! Reads safetensors files a few rows at a time, so that the whole file is never in memory.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use candle_core::{
    DType, Device, Error, Result, Tensor, bail,
    quantized::{GgmlDType, QStorage, QTensor},
};
use rayon::prelude::*;
use safetensors::tensor::Metadata;

use crate::matrix::Matrix;

/// Few enough to stay in the processor's cache while they are converted.
const ROWS_AT_ONCE: usize = 64;
/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub(crate) struct Weights {
    tensors: HashMap<String, Stored>,
    precision: GgmlDType,
}

struct Stored {
    file: PathBuf,
    offset: u64,
    dtype: DType,
    shape: Vec<usize>,
}

impl Weights {
    /// Lists the tensors of every safetensors file in `folder`. A large model has several.
    pub fn open(folder: &Path, precision: GgmlDType) -> Result<Self> {
        let mut tensors = HashMap::new();
        for entry in fs::read_dir(folder)? {
            let file = entry?.path();
            if file.extension().is_none_or(|it| it != "safetensors") {
                continue;
            }
            let (start, header) = header(&file).map_err(|cause| {
                Error::msg(format!("{} is cut short or damaged ({cause})", file.display()))
            })?;
            for (name, info) in header.tensors() {
                let (offset, shape) = (start + info.data_offsets.0 as u64, info.shape.clone());
                let dtype = info.dtype.try_into()?;
                tensors.insert(name, Stored { file: file.clone(), offset, dtype, shape });
            }
        }
        Ok(Self { tensors, precision })
    }

    pub fn vector(&self, name: &str, size: usize) -> Result<Tensor> {
        self.find(name, &[size])?.read(0..size)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix> {
        let stored = self.find(name, &[rows, columns])?;
        let convert = |first: usize| {
            let part = stored.read(first * columns..rows.min(first + ROWS_AT_ONCE) * columns)?;
            Ok(QTensor::quantize(&part, self.precision)?.data()?.into_owned())
        };
        let parts = (0..rows).into_par_iter().step_by(ROWS_AT_ONCE).map(convert);
        let bytes = parts.collect::<Result<Vec<_>>>()?.concat();
        let storage = QStorage::from_data(bytes.into(), &Device::Cpu, self.precision)?;
        Matrix::new(QTensor::new(storage, (rows, columns))?)
    }

    fn find(&self, name: &str, shape: &[usize]) -> Result<&Stored> {
        match self.tensors.get(&format!("model.{name}.weight")) {
            Some(stored) if stored.shape == shape => Ok(stored),
            Some(stored) => bail!("{name} has the shape {:?}, not {shape:?}", stored.shape),
            None => bail!("no safetensors file there has the weights of {name}"),
        }
    }
}

impl Stored {
    fn read(&self, numbers: Range<usize>) -> Result<Tensor> {
        let size = self.dtype.size_in_bytes();
        let (mut file, mut bytes) = (File::open(&self.file)?, vec![0; numbers.len() * size]);
        file.seek(SeekFrom::Start(self.offset + (numbers.start * size) as u64))?;
        file.read_exact(&mut bytes)?;
        Tensor::from_raw_buffer(&bytes, self.dtype, &[numbers.len()], &Device::Cpu)?
            .to_dtype(DType::F32)
    }
}

/// Where a file's numbers start, and its list of tensors.
fn header(path: &Path) -> io::Result<(u64, Metadata)> {
    let (mut file, mut length) = (File::open(path)?, [0; 8]);
    file.read_exact(&mut length)?;
    let (length, mut json) = (u64::from_le_bytes(length).min(MAX_HEADER_BYTES), Vec::new());
    (&file).take(length).read_to_end(&mut json)?;
    let (start, header) = (8 + length, serde_json::from_slice::<Metadata>(&json)?);
    if file.metadata()?.len().saturating_sub(start) < header.data_len() as u64 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok((start, header))
}
