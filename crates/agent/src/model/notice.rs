//! [`Notice`]: what had to be changed or left out to get a reply.

use std::fmt;

/// Something that was changed or left out to get a reply. Its `Display` is one sentence.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Notice {
    /// The server refused the tool choice, and was asked again without it.
    ToolChoiceRefused,
    /// The server refused the model's earlier reasoning, and was asked again without it.
    ReasoningRefused,
    /// The model refused an image, and was asked without it.
    ImagesLeftOut,
    /// A model failed, and [its spare](crate::Model::or) answered.
    FellBack {
        /// The model that failed.
        from: String,
        /// Its error's first line.
        cause: String,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let refused = match self {
            Self::ToolChoiceRefused => "the tool choice",
            Self::ReasoningRefused => "the model's earlier reasoning",
            Self::ImagesLeftOut => "an image",
            Self::FellBack { from, cause } => {
                return write!(f, "The spare model answered in place of {from}: {cause}");
            }
        };
        write!(f, "The model's service refused {refused}, so this step went without it.")
    }
}
