//! [`Error`]: a failure to connect or to serve.

use std::net::SocketAddr;

/// Why tools could not be served or fetched. A call that fails is a `ToolError` instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is a part of its message")]
pub enum Error {
    /// The server could not be started or reached, or did not list its tools. `server` is only
    /// its program or its host, since arguments and the rest of an address can hold secrets.
    #[error("cannot use the MCP server {server}: {reason}")]
    #[non_exhaustive]
    Unavailable { server: String, reason: String },
    /// A tool was said to be read-only, and the server does not have it.
    #[error("the MCP server has no tool named {name:?}. Its tools are: {known:?}")]
    #[non_exhaustive]
    NoSuchTool { name: String, known: Vec<String> },
    /// Two of the tools to serve have this name.
    #[error("two tools are named {0:?}. Rename one, or leave it out")]
    SameName(String),
    /// Other machines could reach this address, and no key was given.
    #[error(
        "anyone who can reach {0} could call the tools. Give the server a key, or listen on 127.0.0.1"
    )]
    NeedsKey(SocketAddr),
    /// The port is taken, the address is not this machine's, or the key cannot be used.
    #[error("cannot listen on {address}: {reason}")]
    #[non_exhaustive]
    CannotListen { address: SocketAddr, reason: String },
    /// The other end hung up, or did not open as an MCP client does.
    #[error("no MCP client connected. Put this command in a client's configuration")]
    NoClient,
}
