//! [`Mode`]: the three ways to search.

/// How to search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// By meaning. A score is a cosine, from -1 to 1.
    Vector,
    /// By the query's words, in the store's full-text index. A score is the store's own.
    Keyword,
    /// Both rankings, fused. A score is at most 2/61.
    Hybrid,
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Vector, Self::Keyword, Self::Hybrid];

    /// The mode's name on a command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vector => "vector",
            Self::Keyword => "keyword",
            Self::Hybrid => "hybrid",
        }
    }
}

impl std::str::FromStr for Mode {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mode = Self::ALL.into_iter().find(|mode| mode.name() == name);
        mode.ok_or("the modes are vector, keyword and hybrid")
    }
}
