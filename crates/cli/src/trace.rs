//! `--trace`: what the model saw and did, step by step, on stderr.

use std::time::Duration;

use agent_loop::{Event, Message};
use agent_tools::printable;
use anstyle::{AnsiColor, Style};

use crate::{
    print::{BOLD, DIM, to_stderr},
    screen::wrap,
};

pub(crate) const SENT: Style = AnsiColor::Blue.on_default();
const MODEL: Style = AnsiColor::Magenta.on_default();
const RESULT: Style = AnsiColor::Green.on_default();
const FAILURE: Style = AnsiColor::Red.on_default();

const LABEL_WIDTH: usize = 8;
const TEXT_WIDTH: usize = 86;

pub(crate) fn agent(event: Event<'_>) {
    match event {
        Event::Asking { step, messages, tools } => {
            to_stderr(&format!(
                "\n{BOLD}Step {step}{BOLD:#}{DIM}: the model is sent {} messages{DIM:#}",
                messages.iter().filter_map(Message::text).count()
            ));
            if step == 1 {
                let names: Vec<&str> = tools.iter().map(|tool| tool.name()).collect();
                row(SENT, "tools", &names.join(", "));
            }
            // The rest has been shown already, as it happened.
            let seen =
                messages.iter().rposition(|message| matches!(message, Message::Assistant(..)));
            let new = messages[seen.map_or(0, |last| last + 1)..].iter();
            show(new.filter(|message| !matches!(message, Message::Tool(..))));
        }
        Event::Replied { text, calls, usage, elapsed } => {
            if !text.is_empty() {
                row(MODEL, "says", text);
            }
            for call in calls {
                row(MODEL, "calls", &format!("{} {}", call.name, call.arguments));
            }
            let (sent, written) = (usage.prompt_tokens, usage.completion_tokens);
            let part =
                |count, what| if count > 0 { format!(" ({count} {what})") } else { "".into() };
            let (cached, thought) =
                (part(usage.cached_tokens, "cached"), part(usage.reasoning_tokens, "reasoning"));
            aside(&format!(
                "{usage}: {sent} in{cached}, {written} out{thought}, {}",
                time(elapsed)
            ));
        }
        Event::Called(called) => {
            row(if called.result.is_ok() { RESULT } else { FAILURE }, "result", &called.text());
            aside(&format!("from {}, {}", called.call.name, time(called.elapsed)));
        }
        Event::HookAsked { text, usage, elapsed, .. } => {
            row(MODEL, "hook", &format!("asks the model, which says: {text}"));
            aside(&format!("{usage}, {}", time(elapsed)));
        }
        Event::Withdrawn(_) => row(FAILURE, "hook", "That answer is not accepted as it is."),
        Event::Stopped(run) => {
            let spent = run.this_turn();
            let (steps, calls) = (spent.steps, spent.tool_calls);
            to_stderr(&format!("\n{BOLD}Stop{BOLD:#}: {}", run.stop));
            row(
                DIM,
                "total",
                &format!(
                    "steps: {steps}, tool calls: {calls}, {}, {}",
                    spent.usage,
                    time(spent.time)
                ),
            );
            to_stderr("");
        }
        Event::Within { call, event } => within(&format!("{} {}", call.name, call.id), event),
        _ => {}
    }
}

/// Sub-agents run at the same time, so each line names its sub-agent.
fn within(agent: &str, event: &Event<'_>) {
    match event {
        Event::Replied { text, calls, usage, .. } => {
            let calls = calls.iter().map(|call| format!("calls {} {}", call.name, call.arguments));
            let said = (!text.is_empty()).then(|| format!("says {text}"));
            let deeds: Vec<_> = said.into_iter().chain(calls).collect();
            row(MODEL, "within", &format!("{agent}, for {usage}: {}", deeds.join("; ")));
        }
        Event::Called(called) => row(DIM, "within", &format!("{agent} reads {}", called.text())),
        Event::Within { call, event } => within(&format!("{agent} > {}", call.name), event),
        _ => {}
    }
}

pub(crate) fn http(event: &agent_http::Event<'_>) {
    match event {
        // A chat request is shown by `agent`, message by message.
        agent_http::Event::Request { endpoint, body }
            if body.get("messages").is_none() && !body["input"][0].is_object() =>
        {
            row(SENT, "request", &endpoint.to_string());
            aside(&agent_tools::cut(&body.to_string(), 600));
        }
        agent_http::Event::Reply { status, elapsed: Some(elapsed), .. } => {
            row(DIM, "http", &format!("{status}, {}", time(*elapsed)));
        }
        _ => {}
    }
}

/// A conversation as text, with who said what in the margin. It has no colours.
pub fn transcript(messages: &[Message]) -> String {
    anstream::adapter::strip_str(&conversation(messages)).to_string()
}

pub(crate) fn show<'a>(messages: impl IntoIterator<Item = &'a Message>) {
    conversation(messages).lines().for_each(to_stderr);
}

fn conversation<'a>(messages: impl IntoIterator<Item = &'a Message>) -> String {
    let show = |message: &Message| match message {
        Message::System(text) => rows(SENT, "system", text),
        Message::Tool(_, text) => rows(RESULT, "result", text),
        Message::Image(image) => rows(SENT, "image", &format!("{image:?}")),
        Message::Assistant(text, calls) => {
            let calls = calls.iter().map(|call| format!("{} {}\n", call.name, call.arguments));
            rows(MODEL, "says", text) + &rows(MODEL, "calls", &calls.collect::<String>())
        }
        Message::User(text) => rows(SENT, "user", text),
        other => rows(SENT, "note", other.text().unwrap_or_default()),
    };
    messages.into_iter().map(show).collect()
}

pub(crate) fn row(style: Style, label: &str, text: &str) {
    rows(style, label, text).lines().for_each(to_stderr);
}

fn rows(style: Style, mut label: &str, text: &str) -> String {
    let mut rows = String::new();
    for line in printable(text).lines().flat_map(|line| wrap(line, TEXT_WIDTH)) {
        rows += format!("  {style}{label:LABEL_WIDTH$}{style:#}{line}").trim_end();
        rows += "\n";
        label = "";
    }
    rows
}

fn aside(text: &str) {
    to_stderr(&format!("  {:LABEL_WIDTH$}{DIM}{}{DIM:#}", "", printable(text)));
}

fn time(elapsed: Duration) -> String {
    match elapsed.as_millis() {
        millis @ ..1000 => format!("{millis} ms"),
        _ => format!("{:.1} s", elapsed.as_secs_f64()),
    }
}
