//! Reads a service's "no": what it means, and whether waiting can help.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::{Endpoint, network::Response};

/// A service that asks for a longer wait than this is reported, not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const MAX_MESSAGE_CHARS: usize = 300;

const NO_TOOLS: [&str; 4] =
    ["does not support tools", "support tool use", "--jinja", "--enable-auto-tool-choice"];
const BAD_MODEL: [&str; 7] = [
    "not_found",
    "not found",
    "not exist",
    "invalid model",
    "not a valid model",
    "decommissioned",
    "is not supported. supported",
];

/// An error reply from a service.
#[derive(Debug, thiserror::Error)]
#[error("{service} answered {status}: {message}\n{advice}")]
#[non_exhaustive]
pub struct Refusal {
    /// What the reply means.
    pub kind: RefusalKind,
    /// The HTTP status.
    pub status: u16,
    /// The service's own words, on one line.
    pub message: String,
    /// The whole reply.
    pub body: Value,
    pub(crate) wait: Option<Duration>,
    service: String,
    advice: String,
}

/// What an error reply means, whichever service sent it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RefusalKind {
    /// The key is missing or wrong.
    Key,
    /// The model is unknown or retired.
    Model,
    /// The model, or its server, cannot use tools.
    NoTools,
    /// The service checked the model's tool call and found it invalid.
    ToolCall,
    /// This one request is more than the service or the plan takes.
    TooBig,
    /// An allowance is spent, and will not be back soon.
    Quota,
    /// Too many requests just now. Retried.
    RateLimit,
    /// The service has a passing fault. Retried.
    Busy,
    /// The address does not lead to the API.
    Address,
    /// Anything else.
    Other,
    /// The model takes tools here only with its reasoning turned off, if at all.
    ReasoningEffort,
    /// The reply reached its limit before the model had said anything.
    CutOff,
    /// The service turns away the network that the request came from.
    Blocked,
    /// The model failed part of the way through its reply.
    Unfinished,
}

impl Refusal {
    /// Some gateways send their errors with status 200, even after half an answer.
    pub(crate) fn is_in(response: &Response) -> bool {
        !(200..300).contains(&response.status)
            || !response.body["error"].is_null()
            || failed_midway(&response.body)
    }

    pub(crate) fn read(endpoint: &Endpoint, request: &Value, response: Response) -> Self {
        let wait = requested_wait(&response);
        // Gemini wraps its error in an array of one.
        let body = match response.body {
            Value::Array(mut items) if items.len() == 1 => items.remove(0),
            body => body,
        };
        let mut kind = classify(response.status, &body);
        let wait = wait.or(endpoint.rate_limit_wait.filter(|_| kind == RefusalKind::RateLimit));
        if kind.is_retried() && wait > Some(LONGEST_WAIT) {
            kind = RefusalKind::Quota;
        }
        Self {
            kind,
            status: response.status,
            message: message(&body),
            body,
            wait,
            service: endpoint.service.clone(),
            advice: advice(kind, endpoint, request),
        }
    }
}

impl RefusalKind {
    pub(crate) fn is_retried(self) -> bool {
        matches!(self, Self::RateLimit | Self::Busy)
    }
}

/// Statuses alone mislead: Gemini refuses a key with 400, and llama.cpp has a 500 that never heals.
fn classify(status: u16, body: &Value) -> RefusalKind {
    let text = body.to_string().to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    let names_a_bad_model = says(&["model"]) && says(&BAD_MODEL);
    let code = &body["error"]["code"];
    // In a stream the status has gone out before the error is known, so the error carries its own.
    let own_status = code.as_u64().or(body["error"]["status_code"].as_u64());
    match own_status.filter(|_| status == 200).unwrap_or(status.into()) {
        _ if code == "tool_use_failed" || code == "output_parse_failed" => RefusalKind::ToolCall,
        _ if failed_midway(body) => RefusalKind::Unfinished,
        403 if says(&["network settings"]) => RefusalKind::Blocked,
        401 | 403 => RefusalKind::Key,
        400 if says(&["api_key_invalid", "valid api key"]) => RefusalKind::Key,
        400 if says(&["reasoning_effort"]) && says(&["tools"]) => RefusalKind::ReasoningEffort,
        400 if says(&["output limit was reached"]) => RefusalKind::CutOff,
        400 | 404 | 500 if says(&NO_TOOLS) => RefusalKind::NoTools,
        400 | 404 if names_a_bad_model => RefusalKind::Model,
        400 if says(&["context_size", "context_length", "context length", "batch", "too long"]) => {
            RefusalKind::TooBig
        }
        413 => RefusalKind::TooBig,
        429 if says(&["perday", "per day", "daily", "insufficient_quota"]) => RefusalKind::Quota,
        402 | 432 | 433 => RefusalKind::Quota,
        429 => RefusalKind::RateLimit,
        408 | 500 | 502..=504 | 529 => RefusalKind::Busy,
        300..=399 | 404 | 405 => RefusalKind::Address,
        _ => RefusalKind::Other,
    }
}

fn failed_midway(body: &Value) -> bool {
    let choice = &body["choices"][0];
    let finish = choice["finish_reason"].as_str().unwrap_or_default().to_lowercase();
    !choice["error"].is_null()
        || matches!(&*finish, "error" | "abort" | "insufficient_system_resource")
}

fn advice(kind: RefusalKind, endpoint: &Endpoint, request: &Value) -> String {
    let model = &request["model"];
    let job = if request["input"].is_null() { "chat" } else { "embedding" };
    let no_key = endpoint.key_advice.filter(|_| endpoint.key.is_none());
    match kind {
        RefusalKind::Key => match &endpoint.key {
            Some(key) => format!("Fix {} in .env or the environment.", key.variable),
            None => no_key.unwrap_or("No key was sent, and it needs one.").into(),
        },
        RefusalKind::Model => {
            format!("The model {model} is unknown or retired. Name another {job} model.")
        }
        RefusalKind::NoTools => "Name a model that has tools, or start llama.cpp with --jinja, \
            or vLLM with --enable-auto-tool-choice and --tool-call-parser."
            .into(),
        RefusalKind::ReasoningEffort => {
            "Set the reasoning effort to none, or name a model that takes tools here.".into()
        }
        RefusalKind::CutOff => "Allow a longer reply.".into(),
        RefusalKind::Blocked => "The key is not at fault. Turn off any VPN or proxy.".into(),
        RefusalKind::Unfinished => "What it had written is no answer. Ask again.".into(),
        RefusalKind::TooBig => {
            "Waiting cannot help. Send less at once, or use a larger model or plan.".into()
        }
        RefusalKind::Quota => format!(
            "The allowance is spent. {}",
            no_key.unwrap_or("Come back when it resets, raise the plan, or use another provider.")
        ),
        RefusalKind::RateLimit => "The rate limit outlasted the retries. Try in a minute.".into(),
        RefusalKind::Busy => "The fault outlasted the retries. Try again later.".into(),
        RefusalKind::Address => "Check the base URL: redirects are not followed.".into(),
        RefusalKind::ToolCall | RefusalKind::Other => "Look at the request that was sent.".into(),
    }
}

/// The service's own explanation, from wherever this service keeps it.
fn message(body: &Value) -> String {
    let places = [
        "/error/metadata/raw",
        "/error/message",
        "/choices/0/error/message",
        "/detail/error",
        "/detail/0/msg",
        "/detail",
        "/error",
        "/message",
        "",
    ];
    let found = places.iter().find_map(|place| body.pointer(place)?.as_str());
    let text = match (found, body["choices"][0].get("finish_reason")) {
        (Some(text), _) => text.to_owned(),
        (None, Some(reason)) => format!("its reply ended with the reason {reason}"),
        (None, None) => body.to_string(),
    };
    match text.trim() {
        "" => "no reason given".into(),
        html if html.starts_with('<') => "a web page, not an API reply".into(),
        text => {
            let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
            match line.char_indices().nth(MAX_MESSAGE_CHARS) {
                Some((end, _)) => format!("{}…", &line[..end]),
                None => line,
            }
        }
    }
}

/// The longest of the standard header, Gemini's `retryDelay` and Tavily's `retry_after_seconds`.
fn requested_wait(response: &Response) -> Option<Duration> {
    let header = response.retry_after.as_deref().and_then(|text| {
        let until = httpdate::parse_http_date(text).ok();
        let left = until.and_then(|until| until.duration_since(SystemTime::now()).ok());
        left.map(|left| left.as_secs_f64()).or(text.trim().trim_end_matches('s').parse().ok())
    });
    let error = &response.body.get(0).unwrap_or(&response.body)["error"];
    let mut details = error["details"].as_array().into_iter().flatten();
    let delay = details.find_map(|detail| detail["retryDelay"].as_str());
    let delay = delay.and_then(|text| text.trim_end_matches('s').parse::<f64>().ok());
    // Gemini rounds down to a whole second.
    let delay = delay.map(|seconds| if seconds.fract() == 0.0 { seconds + 1.0 } else { seconds });
    let asked = [header, delay, error["retry_after_seconds"].as_f64()].into_iter().flatten();
    let longest = asked.filter(|&seconds| seconds > 0.0).max_by(f64::total_cmp)?;
    Some(Duration::try_from_secs_f64(longest).unwrap_or(Duration::MAX))
}
