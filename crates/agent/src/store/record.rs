//! A run as a store keeps it, and as a list shows it.

use std::time::SystemTime;

use agent_tools::{cut, one_line};
use serde::{Deserialize, Serialize};

use super::attachments::Attachment;
use crate::{Action, Message, Run, RunError, run::format::VERSION};

const TITLE_BYTES: usize = 100;

/// What a store keeps under one name: a run, or a large result that belongs to one.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Record {
    /// All of it.
    pub json: String,
    /// A random id for this save.
    pub revision: String,
    /// Whose it is.
    pub owner: Option<String>,
    /// Whether it has [open actions](Run::open_actions).
    pub has_open_actions: bool,
    /// The little that a list shows, so that a store can list runs without reading them.
    pub summary: String,
}

/// A run, as a list shows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name in the store.
    pub name: String,
    /// Whose it is.
    pub owner: Option<String>,
    /// The start of its first message.
    pub title: String,
    /// Its [open actions](Run::open_actions).
    pub open_actions: Vec<Action>,
    /// When it was last saved, if that is known.
    pub saved_at: Option<SystemTime>,
    /// Why it cannot be read, if it cannot.
    pub problem: Option<String>,
}

impl Record {
    /// Works out the other fields from stored JSON, for a store that keeps nothing else, or that
    /// is being upgraded. What cannot be read counts as open, so that someone sees it.
    pub fn read(name: &str, json: String) -> Self {
        match (parse(name, &json), Attachment::owner_in(&json)) {
            (Ok(run), _) => Self::of(&run, json),
            (_, Some(owner)) => Self::attachment(owner, json),
            (Err(error), None) => Self::unreadable(&error, json),
        }
    }

    pub(super) fn of(run: &Run, json: String) -> Self {
        let first = run.messages.iter().find(|message| matches!(message, Message::User(_)));
        let listed = Listed {
            owner: run.owner().map(str::to_owned),
            title: one_line(&cut(first.and_then(Message::text).unwrap_or_default(), TITLE_BYTES)),
            open_actions: run.open_actions(),
            saved_at: run.saved_at,
            ..Listed::default()
        };
        Self { revision: run.revision.clone(), ..Self::listed_as(listed, json) }
    }

    pub(super) fn attachment(owner: String, json: String) -> Self {
        Self::listed_as(Listed { owner: Some(owner), ..Listed::default() }, json)
    }

    pub(super) fn unreadable(problem: &impl ToString, json: String) -> Self {
        Self::listed_as(Listed { problem: Some(problem.to_string()), ..Listed::default() }, json)
    }

    fn listed_as(listed: Listed, json: String) -> Self {
        let has_open_actions = !listed.open_actions.is_empty() || listed.problem.is_some();
        let summary = serde_json::json!(listed).to_string();
        Self { json, revision: String::new(), owner: listed.owner, has_open_actions, summary }
    }
}

impl Listed {
    pub(super) fn read((name, summary): (String, String)) -> Self {
        let listed = serde_json::from_str(&summary).unwrap_or_else(|error| {
            let problem = RunError::NotARun { name: name.clone(), cause: error.to_string() };
            Self { problem: Some(problem.to_string()), ..Self::default() }
        });
        Self { name, ..listed }
    }
}

pub(super) fn parse(name: &str, json: &str) -> Result<Run, RunError> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let name = name.to_owned();
    serde_json::from_str(json).map_err(|error| match serde_json::from_str(json) {
        Ok(Versioned { version }) if version > VERSION => RunError::Version { name, version },
        _ => RunError::NotARun { name, cause: error.to_string() },
    })
}
