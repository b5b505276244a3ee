//! [`Image`]: a picture in a message or in a tool's result.

use std::{fmt, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::{FileError, file::read_bytes};

const MAX_MEBIBYTES: usize = 20;

/// A PNG, JPEG, GIF or WebP picture of up to 20 MiB, or the address of one.
///
/// ```
/// let image = agent_tools::Image::from_bytes(b"GIF89a")?;
/// assert_eq!(image.url(), "data:image/gif;base64,R0lGODlh");
/// # Ok::<(), agent_tools::ImageError>(())
/// ```
#[derive(Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Image {
    url: String,
}

/// Why some bytes cannot be sent as an [`Image`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// It is of a kind that models do not take, or is no picture.
    #[error("it is not a PNG, JPEG, GIF or WebP image. Save it as one of those.")]
    Kind,
    /// It is too large.
    #[error("it is over the limit of {MAX_MEBIBYTES} MiB for an image. Make it smaller.")]
    Size,
}

impl Image {
    /// The picture in a file. Its content decides its kind, whatever the file is called.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let bytes = read_bytes(path, (MAX_MEBIBYTES << 20) as u64)?;
        Self::from_bytes(&bytes).map_err(|error| FileError::new(path.display(), error.to_string()))
    }

    /// The picture that these bytes of a file hold.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ImageError> {
        let kind = match bytes {
            [0x89, b'P', b'N', b'G', ..] => "png",
            [0xFF, 0xD8, 0xFF, ..] => "jpeg",
            [b'G', b'I', b'F', b'8', ..] => "gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "webp",
            _ => return Err(ImageError::Kind),
        };
        if bytes.len() > MAX_MEBIBYTES << 20 {
            return Err(ImageError::Size);
        }
        Ok(Self { url: format!("data:image/{kind};base64,{}", STANDARD.encode(bytes)) })
    }

    /// The same, for bytes in Base64, as MCP carries them.
    pub fn from_base64(text: &str) -> Result<Self, ImageError> {
        let text: String = text.split_ascii_whitespace().collect();
        Self::from_bytes(&STANDARD.decode(text).map_err(|_| ImageError::Kind)?)
    }

    /// A picture on the web. The model's service fetches it, and this program does not.
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into() }
    }

    /// Its address, or a `data:` URL that holds it.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its media type and its bytes in Base64, unless it is on the web.
    pub fn encoded(&self) -> Option<(&str, &str)> {
        self.url.strip_prefix("data:")?.split_once(";base64,")
    }
}

/// Without its bytes, which would fill the screen.
impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({})", self.encoded().map_or(self.url(), |(kind, _)| kind))
    }
}
