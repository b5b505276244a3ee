//! `--trace`: prints each turn's spans as a tree, once the turn has ended.

use std::{fmt::Debug, time::Instant};

use tracing::{
    Subscriber,
    field::{Field, Visit},
    span::{Attributes, Id, Record},
};
use tracing_subscriber::{Layer, layer::Context, registry::LookupSpan};

pub struct Tree;

/// What is known of a span that is still open.
struct Node {
    name: String,
    details: String,
    started: Instant,
    /// A line for each span that has ended inside it.
    children: Vec<String>,
}

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Tree {
    fn on_new_span(&self, fields: &Attributes<'_>, id: &Id, spans: Context<'_, S>) {
        let Some(span) = spans.span(id) else { return };
        let (name, started) = (span.name().into(), Instant::now());
        let mut node = Node { name, details: String::new(), started, children: Vec::new() };
        fields.record(&mut node);
        span.extensions_mut().insert(node);
    }

    fn on_record(&self, id: &Id, fields: &Record<'_>, spans: Context<'_, S>) {
        let Some(span) = spans.span(id) else { return };
        span.extensions_mut().get_mut::<Node>().into_iter().for_each(|node| fields.record(node));
    }

    fn on_close(&self, id: Id, spans: Context<'_, S>) {
        let Some(span) = spans.span(&id) else { return };
        let Some(node) = span.extensions_mut().remove::<Node>() else { return };
        let time = node.started.elapsed().as_millis();
        let mut text = format!("{}: {time} ms{}", node.name, node.details);
        for (count, child) in (1..).zip(&node.children) {
            let branch = if count == node.children.len() { "└─" } else { "├─" };
            text += &format!("\n{branch} {}", child.replace('\n', "\n   "));
        }
        let Some(parent) = span.parent() else { return agent_cli::note!("{text}\n") };
        if let Some(parent) = parent.extensions_mut().get_mut::<Node>() {
            parent.children.push(text);
        }
    }
}

impl Visit for Node {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        let value = format!("{value:?}").replace('"', "");
        match field.name() {
            "otel.name" => self.name = value,
            "gen_ai.usage.input_tokens" => self.details += &format!(", {value} tokens in"),
            "gen_ai.usage.output_tokens" => self.details += &format!(", {value} out"),
            "error.type" => self.details += &format!(", failed ({value})"),
            _ => {}
        }
    }
}
