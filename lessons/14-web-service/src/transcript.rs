//! What a customer is shown of a run: no system prompt, no tools, no notes and no inner errors.

use agent_loop::{ActionState, Run, Said, Stop};
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::Serialize;

const HANDED_OVER: &str = "This conversation was passed to a person.";

#[derive(Serialize)]
pub struct Transcript {
    entries: Vec<Entry>,
    progress: &'static str,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Entry {
    Customer { text: String },
    Model { html: String },
    Action { text: String, state: ActionState, note: Option<String> },
}

impl Transcript {
    pub fn of(run: &Run) -> Self {
        let entries = run.transcript().into_iter().map(|said| match said {
            Said::User(text) => Entry::Customer { text },
            Said::Model { text, .. } => Entry::Model { html: html(&text) },
            Said::Action(action) => Entry::Action {
                text: action.preview.filter(|_| !action.is_question).unwrap_or(HANDED_OVER.into()),
                state: action.state,
                // The staff write their notes for the customer. An error is only for the staff.
                note: action.note.filter(|_| !action.state.is_open()),
            },
        });
        Self { entries: entries.collect(), progress: progress(run) }
    }
}

/// How far the latest turn has come. The page has a sentence for each of these.
pub fn progress(run: &Run) -> &'static str {
    match run.stop {
        Stop::Answered(_) => "ended",
        Stop::AwaitingApproval => "waiting",
        // Some process is working on it, or it broke off.
        Stop::Unfinished => "unfinished",
        Stop::Cancelled | Stop::CutOff => "stopped",
        Stop::Spent(_) => "spent",
        Stop::ContextFull => "full",
        _ => "no_answer",
    }
}

/// Renders a model's Markdown. Any HTML in it stays text, and a link leads to the web or nowhere.
pub fn html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let is_web =
        |url: &str| ["https://", "http://", "mailto:"].iter().any(|it| url.starts_with(it));
    let events = Parser::new_ext(markdown, options).map(|mut event| {
        match &mut event {
            Event::Html(text) | Event::InlineHtml(text) => return Event::Text(text.clone()),
            Event::SoftBreak => return Event::HardBreak,
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. })
                if !is_web(dest_url) =>
            {
                *dest_url = "".into();
            }
            // An alignment would be a `style`, which the page's policy refuses.
            Event::Start(Tag::Table(alignments)) => alignments.clear(),
            _ => {}
        }
        event
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html.trim_end().into()
}
