//! [`Api`]: the three wire formats, each of which has its own folder here.

use agent_http::{Assembler, Endpoint};
use serde_json::{Map, Value};

use super::{chat, entry::Entry, json::Reading, messages, responses};
use crate::Request;

/// The format of a server's requests and replies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's Chat Completions, which most servers speak.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
}

impl Api {
    pub(super) const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Messages];

    /// What follows the base URL.
    pub(super) fn path(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Messages => "/messages",
        }
    }

    pub(super) fn with_headers(self, endpoint: Endpoint) -> Endpoint {
        match self {
            Self::Chat | Self::Responses => endpoint,
            Self::Messages => {
                endpoint.with_key_header("x-api-key").with_header("anthropic-version", "2023-06-01")
            }
        }
    }

    /// The body of a request, without the model's name. Null fields are removed before it is sent.
    pub(super) fn write(self, request: Request<'_>, entries: &[Entry<'_>]) -> Map<String, Value> {
        let mut extra = request.settings.extra.clone();
        let body = match self {
            Self::Chat => chat::write(request, entries),
            Self::Responses => responses::write(request, entries, &mut extra),
            Self::Messages => messages::write(request, entries, &mut extra),
        };
        let Value::Object(mut body) = body else { unreachable!("each format writes an object") };
        body.extend(extra);
        body
    }

    pub(super) fn assembler(self) -> Box<dyn Assembler> {
        match self {
            Self::Chat => Box::<chat::Chunks>::default(),
            Self::Responses => Box::<responses::Events>::default(),
            Self::Messages => Box::<messages::Events>::default(),
        }
    }

    /// Reads a reply in whichever of the three formats it has, so that any script or recording
    /// works with any model. Returns `None` if it has none of them.
    pub(super) fn read(body: &Value, request: Request<'_>) -> Option<Reading> {
        chat::read(body)
            .or_else(|| responses::read(body, request.max_tokens))
            .or_else(|| messages::read(body))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use testkit::proptest::{collection::vec, prelude::*, sample::select};

    use super::*;
    use crate::{Model, Reply, ToolChoice};

    const WORDS: &[&str] = &[
        "content",
        "tool_calls",
        "function",
        "name",
        "arguments",
        "id",
        "index",
        "text",
        "{}",
        "固",
        "reasoning_details",
        "type",
        "tool_use",
        "function_call",
        "partial_json",
        "output",
    ];
    const EVENTS: &[&str] = &[
        "message_start",
        "content_block_start",
        "content_block_delta",
        "message_delta",
        "response.output_item.added",
        "response.output_text.delta",
        "response.function_call_arguments.delta",
        "response.output_item.done",
        "response.completed",
    ];

    #[test]
    fn each_format_passes_on_the_pieces_of_a_call_and_puts_them_together() {
        let chunk =
            |function| json!({"choices": [{"delta": {"tool_calls": [{"function": function}]}}]});
        let chat = [
            json!({"choices": [{"delta": {"content": "Hm."}}]}),
            chunk(json!({"name": "f", "arguments": "{"})),
            chunk(json!({"arguments": "}"})),
        ];
        let item = json!({"type": "function_call", "name": "f"});
        let more = |it| json!({"type": "response.function_call_arguments.delta", "output_index": 1, "delta": it});
        let responses = [
            json!({"type": "response.output_text.delta", "output_index": 0, "delta": "Hm."}),
            json!({"type": "response.output_item.added", "output_index": 1, "item": item}),
            more("{"),
            more("}"),
            json!({"type": "response.completed", "response": {}}),
        ];
        let start =
            |index, it| json!({"type": "content_block_start", "index": index, "content_block": it});
        let more =
            |it| json!({"type": "content_block_delta", "index": 1, "delta": {"partial_json": it}});
        let messages = [
            start(0, json!({"type": "text", "text": "Hm."})),
            start(1, json!({"type": "tool_use", "name": "f"})),
            more("{"),
            more("}"),
            json!({"type": "message_stop"}),
        ];
        for (api, events) in Api::ALL.into_iter().zip([&chat[..], &responses, &messages]) {
            let mut assembler = api.assembler();
            let pieces = events.iter().flat_map(|event| assembler.add(event.clone()));
            let pieces = Vec::from_iter(pieces.map(|it| json!([it.call, it.text])));
            assert_eq!(json!(pieces), json!([[null, "Hm."], ["f", ""], ["f", "{"], ["f", "}"]]));

            let (body, model) = (assembler.finish(true).unwrap(), Model::from_fn(|_| panic!()));
            let (reply, _) = Api::read(&body, model.request(&[], &[], &ToolChoice::Auto)).unwrap();
            assert_eq!(reply, Reply::text("Hm.").and_call("f", "{}"));
        }
    }

    proptest! {
        #![proptest_config(testkit::seeded(300))]

        #[test]
        fn any_stream_that_ends_gives_a_reply(events in vec((select(EVENTS), testkit::any_json(WORDS)), 0..8)) {
            let model = Model::from_fn(|_| Ok(Reply::default()));
            for api in Api::ALL {
                let mut assembler = api.assembler();
                for (kind, any) in &events {
                    assembler.add(json!({
                        "type": kind, "choices": [{"delta": any}], "delta": any, "item": any,
                        "content_block": any, "message": any, "usage": any, "response": any,
                    }));
                }
                assembler.add(json!({"type": "message_stop"}));
                assembler.add(json!({"type": "response.completed"}));
                let body = assembler.finish(true).unwrap();
                prop_assert!(Api::read(&body, model.request(&[], &[], &ToolChoice::Auto)).is_some());
            }
        }
    }
}
