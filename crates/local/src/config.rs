//! `config.json`: the network's sizes, and the check that it is one that this crate can run.

use std::{fs, path::Path};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Result, cannot_load};

#[derive(Deserialize)]
pub(crate) struct Config {
    pub vocab_size: usize,
    pub hidden_size: usize,
    pub shared_intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    pub num_key_value_heads: usize,
    pub max_position_embeddings: usize,
    pub eos_token_id: u32,
    pub rms_norm_eps: f32,
    pub rope_theta: f32,
    pub attention_multiplier: f64,
    pub embedding_multiplier: f64,
    pub residual_multiplier: f64,
    pub logits_scaling: f64,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let text = fs::read_to_string(&path).map_err(|cause| cannot_load(&path, cause))?;
        Self::parse(&text).map_err(|cause| cannot_load(&path, cause))
    }

    fn parse(text: &str) -> Result<Self, Box<dyn std::error::Error>> {
        let config: Value = serde_json::from_str(text)?;
        let required = [
            ("model_type", json!("granitemoehybrid")),
            ("num_local_experts", json!(0)),
            ("position_embedding_type", json!("rope")),
            ("rope_scaling", json!(null)),
            ("hidden_act", json!("silu")),
            ("attention_bias", json!(false)),
            ("tie_word_embeddings", json!(true)),
        ];
        if let Some((key, value)) = required.iter().find(|(key, value)| config[key] != *value) {
            return Err(format!("its {key} is {}, not {value}", config[key]).into());
        }
        let mut layers = config["layer_types"].as_array().into_iter().flatten();
        if let Some(kind) = layers.find(|kind| *kind != "attention") {
            return Err(format!("it has {kind} layers").into());
        }

        let config: Self = serde_json::from_value(config)?;
        let (heads, shared_heads) = (config.num_attention_heads, config.num_key_value_heads);
        if heads == 0 || !heads.is_multiple_of(shared_heads) || config.head_size() == 0 {
            return Err("its numbers of heads do not fit".into());
        }
        Ok(config)
    }

    pub fn head_size(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }
}
