//! all-MiniLM-L6-v2, run in this process.

use std::{fmt::Display, fs, sync::Arc};

use agent_bert::{END, MiniLm as Network, START, WordPiece};
use rayon::prelude::*;
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::download;
use crate::{Error, error::Result, event::Observer};

/// The model is meant for 256 tokens, two of which mark the start and the end.
pub(super) const WINDOW_TOKENS: usize = 254;

/// The model. It loads on first use, so a keyword search or an idle `index` never loads it.
#[derive(Default)]
pub(super) struct MiniLm(OnceCell<Arc<Loaded>>);

pub(super) struct Loaded {
    tokenizer: WordPiece,
    network: Network,
}

impl MiniLm {
    pub(super) async fn load(&self, observer: &Observer) -> Result<&Arc<Loaded>> {
        let load = || async {
            let (tokenizer, network) = tokio::try_join!(tokenizer(), network(observer))?;
            Ok(Arc::new(Loaded { tokenizer, network }))
        };
        self.0.get_or_try_init(load).await
    }

    pub(super) async fn embed(
        &self,
        texts: &[String],
        observer: &Observer,
    ) -> Result<Vec<Vec<f32>>> {
        let (model, texts) = (self.load(observer).await?.clone(), texts.to_vec());
        // Give each core a whole text. That needs no padding, and is quicker than sharing each
        // text.
        let embed_all = move || texts.par_iter().map(|text| model.embed(text)).collect();
        spawn_blocking(embed_all).await.map_err(failed)?
    }
}

async fn tokenizer() -> Result<WordPiece> {
    let file = download::fetch(&download::TOKENIZER, &|_| {}).await?;
    let read = move || WordPiece::parse(&fs::read_to_string(file).map_err(failed)?).map_err(failed);
    spawn_blocking(read).await.map_err(failed)?
}

async fn network(observer: &Observer) -> Result<Network> {
    let file = download::fetch(&download::NETWORK, observer).await?;
    spawn_blocking(move || Network::load(&file)).await.map_err(failed)?.map_err(failed)
}

impl Loaded {
    /// The tokens in `text`, or an eighth of its bytes if that is more: a word of any length can
    /// be one token, and a passage has to stay short enough to read.
    pub(super) fn size(&self, text: &str) -> usize {
        let least = text.len().div_ceil(8);
        if least > WINDOW_TOKENS {
            return least;
        }
        self.tokenizer.ids(text).len().max(least)
    }

    fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let fitting = self.tokenizer.ids(text).into_iter().take(WINDOW_TOKENS);
        let ids = Vec::from_iter([START].into_iter().chain(fitting).chain([END]));
        self.network.embed(&ids).map_err(failed)
    }
}

fn failed(cause: impl Display) -> Error {
    Error::Model(cause.to_string())
}
