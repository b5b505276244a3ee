//! Reads pages from a JSON array or from JSON Lines, whatever the file is called.
//!
//! Only a window of the file is in memory, and only one record of that is parsed.

use std::io::Read;

use serde_json::{Deserializer, Value};

use super::page::{Layout, MAX_RECORD_BYTES, Page};

pub(crate) fn json_pages(
    file: String,
    reader: impl Read,
) -> impl Iterator<Item = Result<Page, String>> {
    let mut window = Window { reader, bytes: Vec::new(), start: 0, line: 1 };
    let mut state = State::Start;
    std::iter::from_fn(move || {
        let record = state.next_record(&mut window).unwrap_or_else(|fatal| {
            state = State::End;
            Some((format!("line {}", window.line), Err(fatal)))
        });
        let (place, record) = record?;
        let page = record.and_then(|record| page(&file, &record));
        Some(page.map_err(|problem| format!("{place}: {problem}")))
    })
}

#[derive(Clone, Copy)]
enum State {
    Start,
    /// Objects one after another, on one line each or on several.
    Lines,
    /// In an array, after this many items.
    Array(usize),
    End,
}

/// The name of a record's place in the file, and the record or what is wrong with it.
type Record = (String, Result<Value, String>);

impl State {
    /// Returns an error only if the rest of the file cannot be read.
    fn next_record(&mut self, window: &mut Window<impl Read>) -> Result<Option<Record>, String> {
        loop {
            match (*self, window.peek()?) {
                (Self::End, _) | (Self::Start | Self::Lines, None) => return Ok(None),
                (Self::Start, Some(b'[')) => {
                    window.skip(1);
                    *self = Self::Array(0);
                }
                (Self::Start, _) => *self = Self::Lines,
                (Self::Lines, _) => {
                    let (place, record) = (format!("line {}", window.line), window.value()?);
                    if record.is_err() {
                        window.skip_to_next_object()?; // One bad line must not cost the rest.
                    }
                    return Ok(Some((place, record)));
                }
                (Self::Array(_), Some(b']')) => {
                    window.skip(1);
                    *self = Self::Start;
                }
                (Self::Array(count), next) => {
                    match next {
                        Some(b',') if count > 0 => window.skip(1),
                        Some(_) if count == 0 => {}
                        _ => return Err("a `,` or `]` is missing. Fix the JSON there.".into()),
                    }
                    window.peek()?;
                    *self = Self::Array(count + 1);
                    return Ok(Some((format!("item {}", count + 1), Ok(window.value()??))));
                }
            }
        }
    }
}

struct Window<R> {
    reader: R,
    bytes: Vec<u8>,
    /// Where the unread bytes start.
    start: usize,
    line: usize,
}

impl<R: Read> Window<R> {
    fn unread(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    fn skip(&mut self, count: usize) {
        self.line += self.unread()[..count].iter().filter(|&&byte| byte == b'\n').count();
        self.start += count;
    }

    /// Reads more of the file, to double the unread bytes. Returns false at the end of the file.
    fn read_more(&mut self) -> Result<bool, String> {
        self.bytes.drain(..std::mem::take(&mut self.start));
        if self.bytes.len() > MAX_RECORD_BYTES {
            return Err(format!("a record is over {MAX_RECORD_BYTES} bytes. Split it up."));
        }
        let mut more = self.reader.by_ref().take(self.bytes.len().max(1 << 16) as u64);
        let count = more.read_to_end(&mut self.bytes);
        Ok(count.map_err(|error| format!("{error}. Check the file."))? > 0)
    }

    /// Skips white space, and shows the next byte.
    fn peek(&mut self) -> Result<Option<u8>, String> {
        loop {
            self.skip(self.unread().len() - self.unread().trim_ascii_start().len());
            if !self.unread().is_empty() || !self.read_more()? {
                return Ok(self.unread().first().copied());
            }
        }
    }

    fn skip_to_next_object(&mut self) -> Result<(), String> {
        loop {
            let next = self.unread().windows(2).position(|two| matches!(two, b"\n{" | b"\r{"));
            self.skip(next.unwrap_or(self.unread().len().saturating_sub(1)));
            if next.is_some() || !self.read_more()? {
                self.skip(self.unread().len().min(1));
                return Ok(());
            }
        }
    }

    /// Reads the next value, or says why it is not one.
    fn value(&mut self) -> Result<Result<Value, String>, String> {
        loop {
            let mut values = Deserializer::from_slice(self.unread()).into_iter::<Value>();
            let (value, length) = (values.next(), values.byte_offset());
            let error = match value {
                Some(Ok(value)) => {
                    self.skip(length);
                    return Ok(Ok(value));
                }
                Some(Err(error)) if !error.is_eof() => error.to_string(),
                _ if self.read_more()? => continue,
                _ => "it ends too soon".into(),
            };
            let line = self.unread().split(|&byte| byte == b'\n').next().unwrap_or_default();
            if str::from_utf8(line).is_err() || line.contains(&0) {
                return Ok(Err("this is not UTF-8 text. Save the file as UTF-8.".into()));
            }
            // The error's own position counts from this record.
            let cause = error.split(" at line ").next().unwrap_or_default();
            return Ok(Err(format!("this is not valid JSON ({cause}). Fix the record there.")));
        }
    }
}

fn page(file: &str, record: &Value) -> Result<Page, String> {
    let text_at = |pointer: &str| match record.pointer(pointer)? {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    let missing = |field| {
        format!("there is no `{field}` text. A page is {{\"title\": \"…\", \"body\": \"…\"}}.")
    };
    let title = text_at("/title").ok_or_else(|| missing("title"))?;
    // BEIR's corpora say `text` and `_id`, and mongoexport writes `{"_id": {"$oid": …}}`.
    let body = text_at("/body").or_else(|| text_at("/text")).ok_or_else(|| missing("body"))?;
    let mut sources = ["/url", "/id", "/_id", "/_id/$oid"].into_iter().filter_map(text_at);
    let source = sources.find(|source| !source.trim().is_empty());
    Page::new(&title, source.as_deref().map_or(file, str::trim), &body, Layout::Markdown)
}
