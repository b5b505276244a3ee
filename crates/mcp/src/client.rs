//! [`Client`]: which server to use, and how far to trust it.

use std::{collections::HashSet, process::Command, sync::Arc, time::Duration};

use agent_tools::{Tool, cut, http::Key};
use rmcp::model;
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};

use crate::{Error, connection::Connection, http, lines::Lines, names, process, secrets::Secrets};

/// Long enough for `npx` or `uvx` to fetch a server first.
const DEFAULT_START_LIMIT: Duration = Duration::from_secs(60);
const MAX_DESCRIPTION_BYTES: usize = 8_000;

/// Connects to an MCP server, and turns its tools into yours.
///
/// ```no_run
/// # async fn example() -> Result<(), agent_mcp::Error> {
/// let mut command = std::process::Command::new("python");
/// command.arg("shop.py").env("SHOP_REGION", "eu");
/// let tools = agent_mcp::Client::command(command).read_only(["find_order"]).tools().await?;
/// # Ok(()) }
/// ```
#[must_use = "nothing happens until `tools` is awaited"]
pub struct Client {
    place: Place,
    key: Option<Key>,
    shows_stderr: bool,
    read_only: Vec<String>,
    prefix: String,
    start_limit: Duration,
}

enum Place {
    Command(Box<Command>),
    Url(String),
    Stream(Lines),
}

impl Client {
    /// A server that `command` starts, and that speaks on its stdin and stdout.
    ///
    /// It gets the environment variables that you set on `command`, and only a few of this
    /// process's, such as `PATH` and `HOME`. This is not a sandbox: it can read any file that you
    /// can.
    ///
    /// When the last tool is dropped, its stdin is closed. Two seconds later, or as soon as the
    /// Tokio runtime ends, it is killed with whatever it started. If this process ends abruptly,
    /// as by a signal or `std::process::exit`, the closed stdin is all that tells it to stop.
    pub fn command(command: Command) -> Self {
        Self::at(Place::Command(Box::new(command)))
    }

    /// A server that speaks streamable HTTP. Errors name only its host.
    pub fn url(url: impl Into<String>) -> Self {
        Self::at(Place::Url(url.into()))
    }

    /// A server at the other end of `stream`, such as one in a test.
    pub fn stream(stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Self {
        let (reader, writer) = tokio::io::split(stream);
        Self::at(Place::Stream(Lines::new(reader, writer)))
    }

    fn at(place: Place) -> Self {
        Self {
            place,
            key: None,
            shows_stderr: false,
            read_only: Vec::new(),
            prefix: String::new(),
            start_limit: DEFAULT_START_LIMIT,
        }
    }

    /// Sends `key` to a [URL](Client::url) as a bearer token, and hides it in what comes back.
    pub fn with_key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// Lets a [command](Client::command) write to this process's stderr. Otherwise its stderr is
    /// shown only in the error of a start that failed.
    pub fn show_stderr(mut self) -> Self {
        self.shows_stderr = true;
        self
    }

    /// Declares that these tools change nothing, and so need no approval. Use the server's names
    /// for them. The server's own `readOnlyHint` is ignored: any server can claim it.
    pub fn read_only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.read_only.extend(names.into_iter().map(Into::into));
        self
    }

    /// Starts each name with `prefix`, such as `"shop_"`, to keep it apart from your other tools.
    pub fn with_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = prefix.into();
        self
    }

    /// Sets how long the server may take to start and list its tools. The default is 60 s.
    pub fn with_start_limit(mut self, limit: Duration) -> Self {
        self.start_limit = limit;
        self
    }

    /// Connects, and returns the server's tools. They share the connection, and keep it open.
    pub async fn tools(self) -> Result<Vec<Tool>, Error> {
        let limit = self.start_limit;
        let (connection, mut listed) = match self.place {
            Place::Command(command) => process::connect(*command, self.shows_stderr, limit).await?,
            Place::Url(url) => http::connect(&url, self.key, limit).await?,
            Place::Stream(lines) => {
                let opened = Connection::open(|| lines.clone(), Secrets::default(), limit).await;
                let server = "on the stream".into();
                opened.map_err(|reason| Error::Unavailable { server, reason })?
            }
        };
        // A call carries only a name, so a second tool of that name could never be reached.
        let mut seen = HashSet::new();
        listed.retain(|tool| seen.insert(tool.name.clone()));

        let known: Vec<String> = listed.iter().map(|tool| tool.name.to_string()).collect();
        if let Some(name) = self.read_only.iter().find(|name| !known.contains(name)) {
            return Err(Error::NoSuchTool { name: name.clone(), known });
        }
        let connection = Arc::new(connection);
        let tools = names::for_models(&self.prefix, &known).into_iter().zip(listed);
        let tools = tools.map(|(name, theirs)| {
            let is_action = !self.read_only.iter().any(|name| *name == theirs.name);
            adopt(name, theirs, is_action, Arc::clone(&connection))
        });
        Ok(tools.collect())
    }
}

/// One of the server's tools as one of ours, whose function is a `tools/call`.
fn adopt(name: String, theirs: model::Tool, is_action: bool, connection: Arc<Connection>) -> Tool {
    let description = cut(&theirs.description.unwrap_or_default(), MAX_DESCRIPTION_BYTES);
    let mut schema = Arc::unwrap_or_clone(theirs.input_schema);
    // Servers leave these out of a tool with no arguments, and some providers insist on them.
    schema.entry("type").or_insert(json!("object"));
    schema.entry("properties").or_insert(json!({}));

    let call = move |arguments, _| {
        let (connection, name) = (Arc::clone(&connection), theirs.name.to_string());
        async move { connection.call(name, arguments, is_action).await }
    };
    let tool = Tool::from_schema_with_data(name, description, Value::Object(schema), call);
    if is_action { tool.into_action() } else { tool }
}
