//! all-MiniLM-L6-v2, run in this process by rten.

use std::{fmt::Display, fs, sync::Arc};

use agent_word_piece::{END, START, WordPiece};
use rayon::prelude::*;
use rten::{ModelOptions, Value};
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::{Purpose, download};
use crate::{Error, error::Result, event::Observer};

/// The model is meant for 256 tokens, two of which mark the start and the end.
pub(super) const WINDOW_TOKENS: usize = 254;
const DIMENSIONS: usize = 384;

/// The model. It loads on first use, so a keyword search or an idle `index` never loads it.
#[derive(Default)]
pub(super) struct MiniLm(OnceCell<Arc<Loaded>>);

pub(super) struct Loaded {
    tokenizer: WordPiece,
    network: rten::Model,
}

impl MiniLm {
    /// The model, prepared for the `purpose` of its first use.
    pub(super) async fn load(&self, purpose: Purpose, observer: &Observer) -> Result<&Arc<Loaded>> {
        let load = || async {
            let (tokenizer, network) = tokio::try_join!(tokenizer(), network(purpose, observer))?;
            Ok(Arc::new(Loaded { tokenizer, network }))
        };
        self.0.get_or_try_init(load).await
    }

    pub(super) async fn embed(
        &self,
        texts: &[String],
        purpose: Purpose,
        observer: &Observer,
    ) -> Result<Vec<Vec<f32>>> {
        let (model, texts) = (self.load(purpose, observer).await?.clone(), texts.to_vec());
        // Give each core a whole text. That needs no padding, and is quicker than sharing each
        // text.
        let embed_all = move || texts.par_iter().map(|text| model.embed(text)).collect();
        spawn_blocking(|| rten::thread_pool().run(embed_all)).await.map_err(failed)?
    }
}

async fn tokenizer() -> Result<WordPiece> {
    let file = download::fetch(&download::TOKENIZER, &|_| {}).await?;
    let read = move || WordPiece::parse(&fs::read_to_string(file).map_err(failed)?).map_err(failed);
    spawn_blocking(read).await.map_err(failed)?
}

async fn network(purpose: Purpose, observer: &Observer) -> Result<rten::Model> {
    let file = download::fetch(&download::NETWORK, observer).await?;
    // Arranging the weights for the processor takes longer than it saves on a few queries.
    let is_for_many = matches!(purpose, Purpose::Document);
    let read = move || ModelOptions::with_all_ops().prepack_weights(is_for_many).load_file(file);
    spawn_blocking(read).await.map_err(failed)?.map_err(failed)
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
        let ids: Vec<i32> = [START].into_iter().chain(fitting).chain([END]).collect();

        let count = ids.len();
        let input = |name, numbers: Vec<i32>| -> Result<_> {
            let value = Value::from_shape([1, count], numbers).map_err(failed)?;
            Ok((self.network.node_id(name).map_err(failed)?, value.into()))
        };
        let inputs = vec![
            input("input_ids", ids)?,
            input("attention_mask", vec![1; count])?,
            input("token_type_ids", vec![0; count])?,
        ];
        let output = self.network.node_id("last_hidden_state").map_err(failed)?;
        let [output] = self.network.run_n(inputs, [output], None).map_err(failed)?;
        let (_, token_vectors) = output.into_shape_vec::<f32, 3>().map_err(failed)?;

        // Mean pooling: the text's vector has the direction of the average of its tokens' vectors.
        let mut sum = vec![0.0; DIMENSIONS];
        for token_vector in token_vectors.chunks(DIMENSIONS) {
            sum.iter_mut().zip(token_vector).for_each(|(total, number)| *total += number);
        }
        Ok(sum)
    }
}

fn failed(cause: impl Display) -> Error {
    Error::Model(cause.to_string())
}
