//! The flags that say how a model writes its replies.

use agent_loop::Model;
use serde_json::{Map, Value};

#[derive(Debug, clap::Args)]
pub(crate) struct SettingsFlags {
    /// Show each reply on stderr as it is written
    #[arg(long)]
    stream: bool,
    /// How random the model's choice of words is, from 0 to 2 [default: the model's]
    #[arg(long, value_name = "T", value_parser = temperature, allow_negative_numbers = true)]
    pub temperature: Option<f64>,
    /// Make the random choices repeatable, as far as the service allows
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How long the model thinks first, in its service's words, such as none, low or high
    #[arg(long, value_name = "EFFORT", value_parser = crate::not_blank)]
    reasoning_effort: Option<String>,
    /// More fields for each request, as a JSON object. A null removes a field
    #[arg(long, value_name = "JSON", value_parser = fields)]
    extra: Option<Map<String, Value>>,
}

impl SettingsFlags {
    pub fn apply(&self, mut model: Model) -> Model {
        if self.stream {
            model = model.with_streaming();
        }
        if let Some(temperature) = self.temperature {
            model = model.with_temperature(temperature);
        }
        if let Some(seed) = self.seed {
            model = model.with_seed(seed);
        }
        if let Some(effort) = &self.reasoning_effort {
            model = model.with_reasoning_effort(&effort.trim().to_lowercase());
        }
        model.with_extra(self.extra.clone().unwrap_or_default())
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=2.0).contains(number));
    number.ok_or("write a number from 0 to 2, such as 0.7")
}

fn fields(json: &str) -> Result<Map<String, Value>, &'static str> {
    serde_json::from_str(json).map_err(|_| r#"write a JSON object, such as '{"top_p": 0.9}'"#)
}
