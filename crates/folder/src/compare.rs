//! [`Changes`]: the difference between two states of a folder, for a person to read.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    fs,
    path::Path,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::diff::{diff, lines_that_differ, title};

/// How many deleted files, and how many new ones, are compared in search of moves.
const MAX_MOVES: usize = 50;

pub type State = BTreeMap<String, Entry>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Folder,
    File {
        copy: String,
        mode: u32,
    },
    Link {
        target: String,
    },
    /// Private, very large or unreadable. Only its size and its time tell that it has changed.
    NotCopied {
        bytes: u64,
        modified: Option<Duration>,
    },
}

/// What differs from a [`Checkpoint`](crate::Checkpoint).
#[derive(Debug, Default)]
pub struct Changes {
    /// Each file that was created, changed or deleted, in order.
    pub paths: Vec<String>,
    /// A diff of them. It shows nothing of a private file.
    pub diff: String,
}

impl Changes {
    /// Both states hold only what differs, and `task` holds their copies.
    pub(crate) fn between(before: &State, after: &State, task: &Path) -> Self {
        let (mut changes, moves) = (Self::default(), moves(before, after, task));
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let from = moves.get(name).copied().unwrap_or(name);
            let [old, new] = [before.get(from), after.get(name)]
                .map(|entry| entry.filter(|it| **it != Entry::Folder).map(|it| bytes(it, task)));
            changes.diff += &match (old, new) {
                (None, None) => continue,
                _ if moves.values().any(|from| *from == name) => String::new(),
                (Some(Some(old)), Some(Some(new))) if from != name => {
                    format!("Move {from} to {name}\n{}", lines_that_differ(&old, &new))
                }
                (old, new) if [&old, &new].contains(&&Some(None)) => {
                    title(name, old.is_some(), new.is_some())
                        + "It is private, very large or unreadable, so it is not shown or copied.\n"
                }
                (old, new) => diff(name, old.flatten().as_deref(), new.flatten().as_deref()),
            };
            changes.paths.push(name.clone());
        }
        changes
    }
}

/// For each new file that shares most of its lines with a deleted one, that one's name.
fn moves<'a>(before: &'a State, after: &'a State, task: &Path) -> HashMap<&'a String, &'a String> {
    let only_in = |state: &'a State, other: &State| {
        let alone = state.iter().filter(|(name, _)| !other.contains_key(*name));
        let files = alone.filter_map(|(name, entry)| Some((name, lines(&bytes(entry, task)?))));
        files.take(MAX_MOVES).collect::<Vec<_>>()
    };
    let (mut deleted, mut moves) = (only_in(before, after), HashMap::new());
    if deleted.is_empty() {
        return moves;
    }
    for (name, new) in only_in(after, before) {
        let percent = |old: &HashSet<_>| {
            100 * old.intersection(&new).count() / old.len().max(new.len()).max(1)
        };
        let best = deleted.iter().map(|(_, old)| percent(old)).zip(0..).max();
        if let Some((51.., at)) = best {
            moves.insert(name, deleted.remove(at).0);
        }
    }
    moves
}

fn lines(bytes: &[u8]) -> HashSet<Vec<u8>> {
    bytes
        .split(|&byte| byte == b'\n')
        .filter(|line| !line.is_empty())
        .take(5_000)
        .map(Vec::from)
        .collect()
}

fn bytes(entry: &Entry, task: &Path) -> Option<Vec<u8>> {
    match entry {
        Entry::File { copy, .. } => fs::read(task.join(copy)).ok(),
        Entry::Link { target } => Some(format!("A link to {target}\n").into()),
        _ => None,
    }
}
