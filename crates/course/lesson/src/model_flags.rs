//! The flags that choose a model and a budget, and the printing of a run's outcome.

use std::time::Duration;

use agent_http::{Http, setting};
use agent_loop::{Agent, Budget, Limit, Model, Provider, Run, Stop, Toolbox};
use anyhow::{Result, bail};
use clap::builder::RangedU64ValueParser;
use serde_json::{Value, json};

use crate::{ServiceFlags, note, say, trace};

/// The flags of a lesson that has a model.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// groq, gemini, openai or ollama [default: the first whose key is set, else ollama]
    #[arg(long, value_parser = provider)]
    pub provider: Option<Provider>,
    /// The model's name [default: the provider's]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Another server for the OpenAI chat format. It is sent a key only if --provider names one
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// The most requests to the model
    #[arg(long, value_name = "N", default_value_t = Budget::default().steps)]
    #[arg(value_parser = positive::<usize>())]
    max_steps: usize,
    /// The most tool calls
    #[arg(long, value_name = "N", default_value_t = Budget::default().tool_calls)]
    max_tool_calls: usize,
    /// The most tokens in the whole run
    #[arg(long, value_name = "N", default_value_t = Budget::default().tokens)]
    #[arg(value_parser = positive::<u64>())]
    max_tokens: u64,
    /// The most seconds in the whole run
    #[arg(long, value_name = "N", default_value_t = Budget::default().time.as_secs())]
    #[arg(value_parser = positive::<u64>())]
    max_seconds: u64,
    /// The most tokens in one reply, thinking included [default: the provider's]
    #[arg(long, value_name = "N", value_parser = positive::<u64>())]
    max_reply_tokens: Option<u64>,
    /// Print the outcome as JSON
    #[arg(long)]
    pub json: bool,
    /// Where the requests go.
    #[command(flatten)]
    pub service: ServiceFlags,
}

impl ModelFlags {
    /// An agent on the chosen model, with the chosen budget, traced under `--trace`.
    pub fn agent(
        &self,
        http: &Http,
        instructions: &str,
        tools: impl Into<Toolbox>,
    ) -> Result<Agent> {
        let agent = Agent::new(self.model(http)?, instructions, tools).with_budget(self.budget());
        Ok(if self.service.trace { agent.with_observer(trace::agent) } else { agent })
    }

    /// The chosen model. A live run is told which it is.
    pub fn model(&self, http: &Http) -> Result<Model> {
        let provider = self.provider.unwrap_or_else(Provider::from_env);
        let model = match (&self.base_url, self.provider) {
            // A server with one model, such as llama.cpp, takes any name.
            (Some(url), None) => Model::at(http, url, "default"),
            (Some(url), Some(_)) => Model::new(http, provider).with_base_url(url),
            (None, _) => Model::new(http, provider),
        };
        let model = self.customize(model);
        if http.is_live() {
            if let Some(variable) = self.provider.and_then(Provider::key_variable)
                && setting(variable).is_none()
            {
                bail!(
                    "{variable} is not set. Put it in .env: \
                     `cargo xtask doctor` says where to get one."
                );
            }
            if self.provider.is_none() && self.base_url.is_none() && provider == Provider::Ollama {
                note!("No provider's key is set. `cargo xtask doctor` says where to get one.");
            }
            note!("Model: {model}");
        }
        Ok(model)
    }

    fn customize(&self, mut model: Model) -> Model {
        if let Some(name) = &self.model {
            model = model.with_name(name);
        }
        if let Some(tokens) = self.max_reply_tokens {
            model = model.with_reply_tokens(tokens);
        }
        model
    }

    /// The chosen budget.
    pub fn budget(&self) -> Budget {
        Budget {
            steps: self.max_steps,
            tool_calls: self.max_tool_calls,
            tokens: self.max_tokens,
            time: Duration::from_secs(self.max_seconds),
        }
    }

    /// Prints the answer with `print`, or the whole run under `--json`.
    ///
    /// Fails if there is no answer, or if the run did not use up its script.
    pub fn report(&self, http: &Http, run: &Run, print: impl FnOnce(&str)) -> Result<()> {
        self.report_with(http, run, Value::Null, print)
    }

    /// The same, with the fields of `extra` added to the JSON.
    pub fn report_with(
        &self,
        http: &Http,
        run: &Run,
        extra: Value,
        print: impl FnOnce(&str),
    ) -> Result<()> {
        if run.answer().is_some() {
            http.finish()?;
        }
        if self.json {
            say!("{:#}", to_json(run, extra));
        }
        let answer = answer(run)?;
        if !self.json {
            print(answer);
        }
        Ok(())
    }
}

/// The run's answer, or why it has none and what to try.
fn answer(run: &Run) -> Result<&str> {
    let advice = match &run.stop {
        Stop::Answered(answer) => return Ok(answer),
        Stop::Spent(Limit::Steps) => "See why with --trace, or raise --max-steps.",
        Stop::Spent(Limit::ToolCalls) => "See why with --trace, or raise --max-tool-calls.",
        Stop::Spent(Limit::Tokens) => "See why with --trace, or raise --max-tokens.",
        Stop::Spent(Limit::Time) => "See why with --trace, or raise --max-seconds.",
        Stop::CutOff => "Raise --max-reply-tokens.",
        _ => "Put the question another way, or try another --model.",
    };
    bail!("no answer: {}. {advice}", run.stop)
}

fn to_json(run: &Run, extra: Value) -> Value {
    let calls = run.tool_calls.iter().map(|called| {
        let arguments = &called.call.arguments;
        json!({
            "name": called.call.name,
            "arguments": serde_json::from_str(arguments).unwrap_or_else(|_| json!(arguments)),
            "result": called.text(),
            "is_error": called.result.is_err(),
        })
    });
    let mut outcome = json!({
        "answer": run.answer(),
        "stop": run.stop.code(),
        "tool_calls": calls.collect::<Value>(),
        "usage": run.spent.usage,
    });
    for (name, value) in extra.as_object().into_iter().flatten() {
        outcome[name] = value.clone();
    }
    outcome
}

fn provider(name: &str) -> Result<Provider, &'static str> {
    let found = Provider::ALL.iter().find(|provider| provider.name().eq_ignore_ascii_case(name));
    found.copied().ok_or("choose groq, gemini, openai or ollama")
}

fn positive<T: TryFrom<u64>>() -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=u64::from(u32::MAX))
}
