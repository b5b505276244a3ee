//! The agent after each change, and what the real model then did.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Step {
    Plain,
    Source,
    Search,
    Mended,
}

impl Step {
    pub fn title(self) -> &'static str {
        match self {
            Self::Plain => "The plain agent",
            Self::Source => "Change 1: the judge finds the source",
            Self::Search => "Change 2: the first call is a search, for three passages",
            Self::Mended => "Change 3: the model is asked only to answer",
        }
    }

    pub fn recording(self) -> &'static str {
        match self {
            Self::Plain => include_str!("../../recordings/plain.json"),
            Self::Source => include_str!("../../recordings/source.json"),
            Self::Search => include_str!("../../recordings/search.json"),
            Self::Mended => include_str!("../../recordings/mended.json"),
        }
    }
}
