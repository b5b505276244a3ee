//! [`Limits`]: how much a service takes, as it has said in its headers and refusals.

use agent_http::{Refusal, RefusalKind};

/// A reply's first limit where tokens are scarce. Most replies are shorter.
const USUAL_REPLY_TOKENS: u64 = 1_024;
/// A smaller figure is a limit on something else, or is a placeholder.
const SMALLEST_LIMIT: u64 = 256;

/// Each is in tokens, and is `None` until the service has named it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Limits {
    /// The context window, which holds a request and its reply.
    pub window: Option<u64>,
    /// The allowance for a minute. It bounds one request too, together with the limit on its reply.
    pub minute: Option<u64>,
    /// The longest reply.
    pub reply: Option<u64>,
}

enum Kind {
    Window,
    Minute,
    Reply,
}

/// How services name a limit: the refusal has the first text, and the figure follows the second.
const WORDINGS: &[(&str, &str, Kind)] = &[
    ("too large", "(tpm): limit ", Kind::Minute), // Groq, OpenAI
    ("too large", "(itpm): limit ", Kind::Minute), // Groq
    ("too large", "(otpm): limit ", Kind::Reply), // Groq
    ("quota", "input_token_count, limit: ", Kind::Minute), // Gemini
    ("", "maximum context length is ", Kind::Window), // OpenAI, DeepSeek, OpenRouter, vLLM
    ("", "max_total_tokens=", Kind::Window),      // vLLM
    ("", "\"n_ctx\":", Kind::Window),             // llama.cpp
    ("", "tokens allowed (", Kind::Window),       // Gemini
    ("", "too large for model with ", Kind::Window), // Mistral
    ("too long", " > ", Kind::Window),            // Anthropic
    ("context limit", " > ", Kind::Window),       // Anthropic
    ("output tokens", " > ", Kind::Reply),        // Anthropic
    ("completion tokens", "at most ", Kind::Reply), // OpenAI
    ("_tokens`", "less than or equal to `", Kind::Reply), // Groq
    ("", "range of max_tokens is [1, ", Kind::Reply), // DeepSeek
    ("max_tokens", "can only afford ", Kind::Reply), // OpenRouter
];

impl Limits {
    /// The most tokens in a request and its reply.
    pub fn request(&self) -> Option<u64> {
        self.window.into_iter().chain(self.minute).min()
    }

    /// Whether a prompt of this estimated size leaves room for a reply that is of any use.
    pub fn takes(&self, prompt: u64) -> bool {
        self.request().is_none_or(|request| prompt <= request - request / 8)
    }

    /// As much of `wanted` as there is room for, after a prompt of this estimated size.
    pub fn room(&self, prompt: u64, wanted: u64) -> u64 {
        // The estimate can be a fifth too low.
        let left = |request: u64| request.saturating_sub(prompt + prompt / 4).max(request / 16);
        [self.request().map(left), self.reply].into_iter().flatten().fold(wanted, u64::min)
    }

    /// The limit to try first. Groq counts the limit against the minute, however short the reply
    /// is, so asking for all the room would mean one request a minute. A reply that is cut short
    /// is asked for again, but not if it has been shown, so a stream gets more from the start.
    pub fn first_try(&self, prompt: u64, wanted: u64, is_streamed: bool) -> u64 {
        let room = self.room(prompt, wanted);
        match self.minute.filter(|&minute| prompt + prompt / 4 + wanted > minute) {
            Some(minute) if is_streamed => room.min(minute / 2),
            Some(_) => room.min(USUAL_REPLY_TOKENS),
            None => room,
        }
    }

    pub fn learn_from_headers<'a>(&mut self, header: &dyn Fn(&str) -> Option<&'a str>) {
        self.minute = header("x-ratelimit-limit-tokens").and_then(figure).or(self.minute);
    }

    /// Returns whether the refusal names a limit that the request went over.
    pub fn learn_from_refusal(&mut self, refusal: &Refusal) -> bool {
        if !matches!(refusal.kind, RefusalKind::TooBig | RefusalKind::Other)
            && refusal.status != 402
        {
            return false;
        }
        let said = refusal.body.to_string().to_lowercase();
        let named = WORDINGS.iter().filter(|(subject, ..)| said.contains(subject));
        let mut named =
            named.filter_map(|(_, words, kind)| Some((figure(said.split_once(words)?.1)?, kind)));
        let Some((tokens, kind)) = named.next() else { return false };
        match kind {
            Kind::Window => self.window = Some(tokens),
            Kind::Minute => self.minute = Some(tokens),
            Kind::Reply => self.reply = Some(tokens),
        }
        true
    }
}

/// A lower limit to try, when nothing says how much lower it has to be.
pub(super) fn guess_below(limit: u64) -> Option<u64> {
    (limit > USUAL_REPLY_TOKENS).then(|| (limit / 4).max(USUAL_REPLY_TOKENS))
}

/// Whether the refusal is about the limit on the reply, in whatever words.
pub(super) fn blames_the_reply_limit(refusal: &Refusal) -> bool {
    let fields = ["max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens"];
    matches!(refusal.kind, RefusalKind::TooBig | RefusalKind::Other)
        && fields.iter().any(|field| refusal.message.contains(field))
}

/// Whether the refusal is about the prompt alone, which a lower limit on the reply cannot mend.
pub(super) fn blames_the_prompt(refusal: &Refusal) -> bool {
    let signs = ["available context size", "prompt is too long", "input token count"];
    signs.iter().any(|sign| refusal.message.contains(sign))
}

/// The number that `text` starts with.
fn figure(text: &str) -> Option<u64> {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok().filter(|&tokens| tokens >= SMALLEST_LIMIT)
}
