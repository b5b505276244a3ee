//! [`MongoError`]: the driver's errors, as a cause and a next step.

use agent_tools::cut;
use mongodb::error::ErrorKind;

const UNAUTHORIZED: i32 = 13;

/// Why MongoDB could not be used. No message shows a password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is explained by its message")]
pub enum MongoError {
    // The driver's own message is left out, because it can quote part of the password.
    #[error(
        "that is not a MongoDB address. Write mongodb://USER:PASSWORD@HOST or mongodb+srv://…, \
         with any of @ : / ? # % in the password percent-encoded."
    )]
    BadAddress,
    #[error(
        "{server} cannot be reached ({cause}). Check the address and that the server is running; \
         on Atlas, add your IP address to the access list."
    )]
    Unreachable { server: String, cause: String },
    #[error("MongoDB refused access ({0}). Check the user, password, authSource and roles.")]
    Denied(String),
    #[error("MongoDB failed: {0}")]
    Failed(String),
}

/// Keeps the cause, without the labels and raw replies that the driver prints after it.
impl From<mongodb::error::Error> for MongoError {
    fn from(error: mongodb::error::Error) -> Self {
        match *error.kind {
            ErrorKind::Authentication { message, .. } => Self::Denied(message),
            ErrorKind::Command(failure) if failure.code == UNAUTHORIZED => {
                Self::Denied(cut(&failure.message, 100))
            }
            ErrorKind::Command(failure) => Self::Failed(failure.message),
            ErrorKind::ServerSelection { .. } | ErrorKind::Io(_) => Self::Unreachable {
                server: "MongoDB".into(),
                cause: "the connection was lost".into(),
            },
            other => Self::Failed(cut(&other.to_string(), 300)),
        }
    }
}
