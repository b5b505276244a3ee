//! Reads a service's error reply: what it means, and whether waiting can help.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::network::{Post, Response};

/// A service that asks for a longer wait than this is reported, not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const MAX_MESSAGE_CHARS: usize = 300;

const TOO_BIG: [&str; 9] = [
    "context_size",
    "context_length",
    "context length",
    "context limit",
    "context window",
    "maximum model length",
    "input token count",
    "batch",
    "too long",
];
const SPENT: &[&str] = &[
    "perday",
    "per day",
    "daily",
    "insufficient_quota",
    "credit balance",
    "credit_balance",
    "usage limit",
    "usage_limit",
    "spend limit",
    "spend_limit",
    "spending limit",
    "spending cap",
    "billing_hard_limit",
    "billing_not_active",
    "blocked_api_access",
];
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
    /// The [endpoint's](crate::Endpoint::new) name for the service.
    pub service: String,
    /// Whether the request was sent with a key.
    pub had_key: bool,
    pub(crate) wait: Option<Duration>,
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
    /// A quota is used up, and will not reset soon.
    Quota,
    /// Too many requests just now. Retried.
    RateLimit,
    /// The service has a temporary fault. Retried.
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
    /// The model cannot see images, or cannot take one of those that were sent.
    Image,
}

impl Refusal {
    /// `None` if the response is not an error. Some gateways send theirs with status 200.
    pub(crate) fn read(post: Post<'_>, response: &Response) -> Option<Self> {
        let status = response.status;
        // Gemini wraps its error in an array of one.
        let body = match response.body.as_array().map(Vec::as_slice) {
            Some([error]) => error,
            _ => &response.body,
        };
        let diagnosis = post.protocol.diagnose(status, body);
        if diagnosis.is_none() && (200..300).contains(&status) && body["error"].is_null() {
            return None;
        }
        let mut kind = diagnosis.as_ref().map_or_else(|| classify(status, body), |it| it.kind);
        let usual_wait = post.endpoint.rate_limit_wait.filter(|_| kind == RefusalKind::RateLimit);
        let wait = requested_wait(response).or(usual_wait);
        if kind.is_retried() && wait > Some(LONGEST_WAIT) {
            kind = RefusalKind::Quota;
        }
        let advice = diagnosis.as_ref().map_or_else(|| advice(kind, post), |it| it.advice.into());
        let said = diagnosis.and_then(|it| it.message).unwrap_or_else(|| message(body));
        let (message, service) = (one_line(&said), post.endpoint.service.clone());
        let (body, had_key) = (body.clone(), post.endpoint.key.is_some());
        Some(Self { kind, status, message, body, service, had_key, wait, advice })
    }
}

impl RefusalKind {
    pub(crate) fn is_retried(self) -> bool {
        matches!(self, Self::RateLimit | Self::Busy)
    }
}

/// The status alone can mislead: 400 is Gemini's for a bad key, and Anthropic's for no credit.
fn classify(status: u16, body: &Value) -> RefusalKind {
    // Beside its error, a reply can repeat the whole request.
    let error = body.get("error").filter(|error| error.is_object()).unwrap_or(body);
    let text = error.to_string().to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    match own_status(error).filter(|_| status == 200).unwrap_or(status.into()) {
        403 if says(&["network settings"]) => RefusalKind::Blocked,
        401 | 403 => RefusalKind::Key,
        400 if says(&["api_key_invalid", "valid api key"]) => RefusalKind::Key,
        400 | 404 if says(&["model"]) && says(&BAD_MODEL) => RefusalKind::Model,
        400 if says(&TOO_BIG) => RefusalKind::TooBig,
        413 => RefusalKind::TooBig,
        429 if says(&["request too large"]) => RefusalKind::TooBig,
        400 | 429 if says(SPENT) => RefusalKind::Quota,
        402 | 432 | 433 => RefusalKind::Quota,
        429 => RefusalKind::RateLimit,
        408 | 500 | 502..=504 | 520..=524 | 529 => RefusalKind::Busy,
        300..=399 | 404 | 405 => RefusalKind::Address,
        _ => RefusalKind::Other,
    }
}

/// A stream's HTTP status is sent before any error happens, so the error carries a status of its
/// own, as a number or a name.
fn own_status(error: &Value) -> Option<u64> {
    let by_name = |name: &Value| match name.as_str()? {
        "invalid_request_error" | "context_length_exceeded" => Some(400),
        "billing_error" => Some(402),
        name if SPENT.iter().any(|sign| name.contains(sign)) => Some(402),
        "rate_limit_error" | "rate_limit_exceeded" => Some(429),
        "api_error" | "server_error" | "timeout_error" => Some(500),
        "overloaded_error" | "server_is_overloaded" => Some(529),
        _ => None,
    };
    let number = error["code"].as_u64().or(error["status_code"].as_u64());
    number.or_else(|| by_name(&error["code"])).or_else(|| by_name(&error["type"]))
}

fn advice(kind: RefusalKind, Post { endpoint, body, .. }: Post<'_>) -> String {
    let no_key = endpoint.key_advice.filter(|_| endpoint.key.is_none());
    match kind {
        RefusalKind::Key => match &endpoint.key {
            Some(key) => format!("Fix {} in .env or the environment.", key.variable),
            None => no_key.unwrap_or("No key was sent, and it needs one.").into(),
        },
        RefusalKind::Model => {
            format!(
                "The model {} is unknown or retired. Name another {} model.",
                body["model"], endpoint.model_kind
            )
        }
        RefusalKind::Blocked => "The key is not at fault. Turn off any VPN or proxy.".into(),
        RefusalKind::TooBig => {
            "Waiting cannot help. Send less at once, or use a larger model or plan.".into()
        }
        RefusalKind::Quota => format!(
            "The allowance is spent. {}",
            no_key
                .unwrap_or("Come back when it resets, upgrade the plan, or use another provider.")
        ),
        RefusalKind::RateLimit => "That is a rate limit. Try again in a minute.".into(),
        RefusalKind::Busy => "The fault is at the service. Try again later.".into(),
        RefusalKind::Address => "Check the base URL: redirects are not followed.".into(),
        _ => "Look at the request that was sent.".into(),
    }
}

/// The service's own explanation, from wherever this service keeps it.
fn message(body: &Value) -> String {
    let places = [
        "/error/metadata/raw",
        "/error/message",
        "/detail/error",
        "/detail/0/msg",
        "/detail",
        "/error",
        "/message",
        "",
    ];
    let found = places.iter().find_map(|place| body.pointer(place)?.as_str());
    found.map_or_else(|| body.to_string(), str::to_owned)
}

fn one_line(text: &str) -> String {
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
