//! [`Event`]: how the library reports progress without printing.

/// Something that a person may want to see, for [an observer](crate::Library::with_observer).
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs, reason = "the fields are what their names say")]
pub enum Event<'a> {
    /// Part of the local model has arrived.
    Downloading { bytes: u64, total: u64 },
    /// Indexing has embedded this many passages, and has got as far as `file`.
    Indexing { pieces: usize, file: &'a str },
    /// One line about something that is unusual, but not a failure.
    Notice(&'a str),
}

pub(crate) type Observer = dyn Fn(Event<'_>) + Send + Sync;
