//! Reads server-sent events, and hands each one's JSON to an [`Assembler`].

use std::num::NonZeroUsize;

use serde_json::{Value, json};
use sse_core::{SseDecoder, SseEvent};

use crate::{Assembler, Piece, split_characters::Joiner};

const NOT_JSON: &str = "a chunk was not JSON";

pub(crate) struct Stream {
    joiner: Joiner,
    events: SseDecoder,
    assembler: Box<dyn Assembler>,
    error: Option<Value>,
    has_end_mark: bool,
}

impl Stream {
    pub fn new(assembler: Box<dyn Assembler>) -> Self {
        // The caller caps the whole stream.
        let events = SseDecoder::with_limit(NonZeroUsize::MAX);
        Self { joiner: Joiner::default(), events, assembler, error: None, has_end_mark: false }
    }

    /// Takes the next bytes, which may end anywhere, and returns the pieces that they add.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Piece> {
        let lines = self.joiner.whole_lines(bytes);
        let (mut lines, mut pieces) = (&lines[..], Vec::new());
        while !self.is_over()
            && let Some(event) = self.events.next(&mut lines)
        {
            if let Ok(SseEvent::Message(event)) = event {
                pieces.extend(self.read(&event.event, event.data.trim()));
            }
        }
        pieces
    }

    /// Reads a last event that has no blank line after it, if it is whole.
    pub fn flush(&mut self) -> Vec<Piece> {
        let pieces = self.feed(b"\n\n");
        self.error.take_if(|error| error == NOT_JSON);
        pieces
    }

    pub fn is_over(&self) -> bool {
        self.has_end_mark || self.error.is_some() || self.assembler.is_over()
    }

    /// The reply, or the service's error. `None` if the stream broke off before either.
    pub fn finish(self) -> Option<Value> {
        match self.error {
            Some(error) => Some(json!({"error": error})),
            None => self.assembler.finish(self.has_end_mark),
        }
    }

    fn read(&mut self, kind: &str, data: &str) -> Vec<Piece> {
        match data.parse::<Value>() {
            Ok(event) if !event["error"].is_null() => self.error = Some(event["error"].clone()),
            Ok(event) if kind == "error" || event["type"] == "error" => self.error = Some(event),
            Ok(event) => return self.assembler.add(event),
            Err(_) if data == "[DONE]" => self.has_end_mark = true,
            Err(_) if kind == "error" => self.error = Some(data.into()),
            // Skipping a broken chunk would leave a gap in the answer.
            Err(_) if data.starts_with('{') || (kind == "message" && !data.is_empty()) => {
                self.error = Some(NOT_JSON.into());
            }
            Err(_) => {}
        }
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use testkit::proptest::prelude::*;

    use super::*;

    /// The events' `text`, joined, when the stream arrives in pieces of `size`.
    fn read(texts: &[&[u8]], size: usize) -> String {
        let event =
            |text: &&[u8]| [br#"data: {"id": "a", "text": ""#, *text, b"\"}\r\n\r\n"].concat();
        let mut stream = Stream::new(Box::new(Vec::new()));
        let bytes: Vec<u8> = texts.iter().flat_map(event).collect();
        bytes.chunks(size).for_each(|piece| drop(stream.feed(piece)));
        let reply = stream.finish().unwrap();
        reply["events"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
    }

    proptest! {
        #![proptest_config(testkit::seeded(300))]

        #[test]
        fn a_character_is_whole_wherever_events_and_packets_end(
            text in "[aé固😀]{0,8}", event_size in 1..6_usize, packet_size in 1..40_usize,
        ) {
            let texts = Vec::from_iter(text.as_bytes().chunks(event_size));
            prop_assert_eq!(read(&texts, packet_size), text);
        }
    }

    #[test]
    fn so_is_one_that_is_split_between_its_two_escapes() {
        assert_eq!(read(&[br"a\ud83d", b"", br"\uDE00\uD83D", br"\ude00b"], 7), "a😀😀b");
        assert_eq!(read(&[br"\\ud83d", br"\ud83d\ude00"], 7), r"\ud83d😀");
    }
}
