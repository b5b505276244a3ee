//! [`Entailment`]: a model that reads a text and a claim, and says whether one follows from the other.

use std::{path::Path, sync::Arc};

use agent_hub::{Hub, Pinned};
use tokenizers::{Tokenizer, TruncationParams, TruncationStrategy};

use crate::{
    deberta::{Deberta, MAX_TOKENS},
    error::{Result, failed},
    files,
};

const COMMIT: &str = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb";
#[rustfmt::skip]
const FILES: [Pinned; 2] = [
    pinned("tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
    pinned("model.safetensors", 368_877_646, "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707"),
];

const fn pinned(name: &'static str, bytes: u64, sha256: &'static str) -> Pinned {
    Pinned { repository: Entailment::MODEL, commit: COMMIT, name, bytes, sha256 }
}

/// A loaded entailment model, for `agent_citations::EntailmentJudge`. Its clones share its weights.
///
/// It writes no text, so it cannot be told what to say. It reads English.
#[derive(Clone)]
pub struct Entailment(Arc<(Tokenizer, Deberta)>);

impl Entailment {
    /// The model that is downloaded for you.
    pub const MODEL: &str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli";

    /// Loads the model. If it has to be downloaded, `progress` is told the bytes so far and in all.
    pub async fn load(progress: impl Fn(u64, u64)) -> Result<Self> {
        let folder = files::fetch(&Hub::from_env(), &FILES, progress).await?;
        tokio::task::spawn_blocking(move || Self::read(&folder)).await.map_err(failed)?
    }

    fn read(folder: &Path) -> Result<Self> {
        let [tokenizer, weights] = FILES.map(|file| folder.join(file.name));
        let (tokenizer, network) =
            rayon::join(|| Tokenizer::from_file(tokenizer), || Deberta::load(&weights));
        let mut tokenizer = tokenizer.map_err(failed)?;
        // A text may lose its end. A claim may not, or its end would pass without being read.
        let (max_length, strategy) = (MAX_TOKENS, TruncationStrategy::OnlyFirst);
        let truncation = TruncationParams { max_length, strategy, ..TruncationParams::default() };
        tokenizer.with_truncation(Some(truncation)).map_err(failed)?;
        // A page that holds `[SEP]` must not end the text there.
        tokenizer.set_encode_special_tokens(true);
        Ok(Self(Arc::new((tokenizer, network.map_err(failed)?))))
    }

    /// The chances that `text` entails `claim`, leaves it open and contradicts it. They add up to 1.
    ///
    /// It keeps the thread busy. The two together are read up to 512 tokens.
    pub fn chances(&self, text: &str, claim: &str) -> Result<[f32; 3]> {
        let (tokenizer, network) = &*self.0;
        let pair = tokenizer.encode_fast((text, claim), true).map_err(failed)?;
        let chances = network.classify(pair.get_ids()).map_err(failed)?;
        Ok([chances[0], chances[1], chances[2]])
    }
}
