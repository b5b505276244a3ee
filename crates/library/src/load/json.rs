//! Reads pages from a JSON array or from JSON Lines, whatever the file is called.

use serde_json::{Deserializer, Value};

use super::{Page, Pages};

pub(crate) fn json_pages<'a>(file: &'a str, text: &'a str) -> Pages<'a> {
    if !text.trim_start().starts_with('[') {
        return Box::new(Lines { file, rest: text, line: 1 });
    }
    match serde_json::from_str::<Vec<Value>>(text) {
        Ok(records) => Box::new(records.into_iter().zip(1..).map(move |(record, number)| {
            page(file, &record).map_err(|problem| format!("item {number}: {problem}"))
        })),
        Err(error) => Box::new(std::iter::once(Err(format!("{error}. Fix the JSON there.")))),
    }
}

/// Objects one after another, on one line each or on several.
struct Lines<'a> {
    file: &'a str,
    rest: &'a str,
    line: usize,
}

impl Lines<'_> {
    fn skip_bytes(&mut self, count: usize) {
        let skipped;
        (skipped, self.rest) = self.rest.split_at(count);
        self.line += skipped.matches('\n').count();
    }
}

impl Iterator for Lines<'_> {
    type Item = Result<Page, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.skip_bytes(self.rest.len() - self.rest.trim_start().len());
        let line = self.line;
        let mut records = Deserializer::from_str(self.rest).into_iter();
        let page = match records.next()? {
            Ok(record) => {
                self.skip_bytes(records.byte_offset());
                page(self.file, &record)
            }
            Err(error) => {
                // One bad line must not cost the pages after it.
                self.skip_bytes(self.rest.find("\n{").unwrap_or(self.rest.len()));
                let error = error.to_string(); // Its own position counts from this record.
                let cause = error.split(" at line ").next().unwrap_or_default();
                Err(format!("this is not valid JSON ({cause}). Write one object a line."))
            }
        };
        Some(page.map_err(|problem| format!("line {line}: {problem}")))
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
    Page::new(&title, source.as_deref().map_or(file, str::trim), &body)
}
