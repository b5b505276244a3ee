//! A result that is too long to send at once is kept whole, and the model reads it page by page.

use std::{collections::HashMap, sync::Arc};

use agent_tools::Tool;

use crate::Run;

/// The most of one result that a run keeps. It has to fit in one MongoDB document.
pub(crate) const MAX_RESULT_BYTES: usize = 8 << 20;
const PAGE_BYTES: usize = 12_000;

/// Up to `bytes` of `text`, starting at `from`, and then how to get the rest.
pub(super) fn page(call: &str, text: &str, from: usize, bytes: usize) -> String {
    let start = text.floor_char_boundary(from);
    let page = &text[start..text.floor_char_boundary(start.saturating_add(bytes))];
    if start + page.len() == text.len() {
        return page.into();
    }
    // A page ends with a whole line, unless that would lose most of it.
    let page =
        &page[..page.rfind('\n').filter(|&end| end > bytes / 2).map_or(page.len(), |end| end + 1)];
    let next = serde_json::json!({"call": call, "from": start + page.len()});
    let (lines, size) = (text.lines().count(), text.len());
    format!(
        "{page}… [cut] The whole result has {lines} lines and {size} bytes. For more, call read_more with {next}."
    )
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    /// The id of the call whose result was cut.
    call: String,
    /// The byte to start at.
    from: usize,
}

impl Run {
    /// The tool `read_more`, once there is a result that needs it.
    pub(crate) fn pager(&self) -> Option<Tool> {
        let long =
            self.tool_calls.iter().filter_map(|it| Some((it.call.id.clone(), it.whole.clone()?)));
        let long: HashMap<String, Arc<str>> = long.collect();
        let description = "Read more of a result that was cut.";
        (!long.is_empty()).then(|| {
            let read = move |Place { call, from }| {
                std::future::ready(match long.get(&call) {
                    Some(text) if from < text.len() => Ok(page(&call, text, from, PAGE_BYTES)),
                    Some(text) => Err(format!("that result has only {} bytes.", text.len())),
                    None => Err(format!("no result of {call:?} was cut. Use the id at its end.")),
                })
            };
            Tool::new("read_more", description, read).with_size_limit(usize::MAX)
        })
    }
}
