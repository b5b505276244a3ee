//! [`Image`]: a picture in a message or in a tool's result.

/// A picture, in the form in which models' APIs and MCP carry it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: String,
    /// The file's bytes, in Base64.
    pub base64: String,
}
