//! [`Error`]: a failure to connect or to serve.

/// Why tools could not be served or fetched. A call that fails is a `ToolError` instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server could not be started or reached, or did not list its tools.
    #[error("cannot use the MCP server {server}: {reason}")]
    #[non_exhaustive]
    Unavailable {
        /// Its program or its host. Arguments and the rest of an address can hold secrets.
        server: String,
        /// The cause.
        reason: String,
    },
    /// A tool was said to be read-only, and the server does not have it.
    #[error("the MCP server has no tool named {name:?}. Its tools are: {known:?}")]
    #[non_exhaustive]
    NoSuchTool {
        /// The name that was given.
        name: String,
        /// The server's own names for its tools.
        known: Vec<String>,
    },
    /// Two of the tools to serve have this name.
    #[error("two tools are named {0:?}. Rename one, or leave it out")]
    SameName(String),
    /// The other end hung up, or did not open as an MCP client does.
    #[error("no MCP client spoke. Put this command in a client's configuration")]
    NoClient,
}
