//! Market notes, read from a CSV.

use std::{collections::HashSet, path::Path};

use super::table;
use crate::{
    FileError, read_text,
    text::{name_key, one_line},
};

/// The description goes out with every request, so it lists no more topics than this.
const MAX_LISTED_TOPICS: usize = 50;

/// Short notes by topic, from a CSV with the columns `topic,note`.
///
/// ```
/// let notes = agent_tools::Notes::parse("topic,note\nbells,Brass bells sell best in spring.")?;
/// assert_eq!(notes.find(" Bells ").unwrap(), "Brass bells sell best in spring.");
/// # Ok::<(), agent_tools::FileError>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notes(Vec<Note>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Note {
    topic: String,
    text: String,
}

impl Notes {
    /// Reads a CSV file of up to 16 MiB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        Self::read(&path.to_string_lossy(), &read_text(path, table::MAX_BYTES)?)
    }

    /// Reads CSV text.
    pub fn parse(csv: &str) -> Result<Self, FileError> {
        Self::read("the notes", csv)
    }

    fn read(file: &str, csv: &str) -> Result<Self, FileError> {
        let notes = table::read(file, csv, ["topic", "note"], &[], |[topic, note]| {
            Ok(Note {
                topic: table::required("topic", topic)?,
                text: table::required("note", note)?,
            })
        });
        notes.map(Self)
    }

    /// The topic's notes, one a line. Letter case and outer spaces do not matter.
    pub fn find(&self, topic: &str) -> Option<String> {
        let key = name_key(topic);
        let found = self.0.iter().filter(|note| name_key(&note.topic) == key);
        let lines: Vec<&str> = found.map(|note| note.text.as_str()).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }

    /// Whether `text` holds one of the notes, or the start of a long one.
    pub fn any_in(&self, text: &str) -> bool {
        self.0.iter().any(|note| text.contains(&note.text[..note.text.floor_char_boundary(200)]))
    }

    /// Each topic once, in stored order.
    pub fn topics(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        let topics = self.0.iter().map(|note| note.topic.as_str());
        topics.filter(move |topic| seen.insert(name_key(topic)))
    }

    /// A line for each topic that appears in `text` as whole words. A model that asks for
    /// "peat-free compost" wants the note on "compost", and a small model does not try again.
    pub(crate) fn mentioned_in(&self, text: &str) -> String {
        let words = |text: &str| {
            let name = name_key(text).replace(|c: char| !c.is_alphanumeric(), " ");
            format!(" {} ", one_line(&name))
        };
        let text = words(text);
        let mentioned = self.0.iter().filter(|note| text.contains(&words(&note.topic)));
        mentioned.map(|it| format!("\nThe note on \"{}\" says: {}", it.topic, it.text)).collect()
    }

    pub(crate) fn topic_list(&self) -> String {
        let topics: Vec<&str> = self.topics().collect();
        match topics.split_at_checked(MAX_LISTED_TOPICS) {
            Some((listed, rest @ [_, ..])) => {
                format!("{} and {} more", listed.join(", "), rest.len())
            }
            _ => topics.join(", "),
        }
    }
}
