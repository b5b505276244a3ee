//! [`MongoAddress`]: a connection string that never prints its password.

use std::{fmt, time::Duration};

use mongodb::{
    Client, Database,
    bson::doc,
    error::ErrorKind,
    options::{ClientOptions, ConnectionString, HostInfo},
};

use crate::MongoError;

/// The driver would keep trying for 30 s.
const PATIENCE: Duration = Duration::from_secs(6);

/// A MongoDB server and database. It prints without its user, password or options.
#[derive(Clone)]
pub struct MongoAddress {
    connection: Box<ConnectionString>,
    database: String,
}

impl MongoAddress {
    /// Reads a connection string. The database is the one that it names, else `ai_agents`.
    pub fn parse(uri: &str) -> Result<Self, MongoError> {
        // Before an unescaped `/` or `?`, the start of a password would be taken for a host's port.
        let after_scheme = uri.split_once("://").map_or(uri, |(_, rest)| rest);
        if after_scheme.split_once(['/', '?']).is_some_and(|(_, rest)| rest.contains('@')) {
            return Err(MongoError::BadAddress);
        }
        let connection = ConnectionString::parse(uri).map_err(|_| MongoError::BadAddress)?;
        // An address names `admin` to sign in there, not to keep data in it.
        let named = connection.default_database.clone().filter(|name| name != "admin");
        let database = named.unwrap_or("ai_agents".into());
        Ok(Self { connection: Box::new(connection), database })
    }

    /// The same server and user, with another database.
    pub fn with_database(self, database: impl Into<String>) -> Self {
        Self { database: database.into(), ..self }
    }

    /// Checks that the server answers and accepts the user. It reads and writes no data.
    pub async fn ping(&self) -> Result<(), MongoError> {
        self.connect().await.map(drop)
    }

    /// The database, once its server has answered. It gives up after 8 s.
    pub async fn connect(&self) -> Result<Database, MongoError> {
        let connect = async {
            let mut options = ClientOptions::parse((*self.connection).clone()).await?;
            options.server_selection_timeout.get_or_insert(PATIENCE);
            let database = Client::with_options(options)?.database(&self.database);
            database.run_command(doc! {"ping": 1}).await?;
            Ok::<_, mongodb::error::Error>(database)
        };
        let cause = match tokio::time::timeout(PATIENCE + Duration::from_secs(2), connect).await {
            Ok(Ok(database)) => return Ok(database),
            Ok(Err(error)) => match *error.kind {
                ErrorKind::ServerSelection { message, .. } => last_failure(&message),
                ErrorKind::DnsResolve { .. } => "its name was not found".into(),
                ErrorKind::InvalidArgument { .. } => return Err(MongoError::BadAddress),
                _ => return Err(error.into()),
            },
            Err(_) => "no answer".into(),
        };
        Err(MongoError::Unreachable { server: self.server(), cause })
    }

    fn server(&self) -> String {
        match &self.connection.host_info {
            HostInfo::HostIdentifiers(hosts) => {
                let hosts: Vec<_> = hosts.iter().map(ToString::to_string).collect();
                format!("MongoDB at {}", hosts.join(","))
            }
            HostInfo::DnsRecord(name) => format!("MongoDB at {name}"),
            _ => "MongoDB".into(),
        }
    }
}

/// The useful few words, such as "Connection refused", in the driver's account of every server.
fn last_failure(account: &str) -> String {
    let failure = account.rsplit_once("Error: Kind: ").map_or("no answer", |(_, rest)| rest);
    failure.split(", labels").next().unwrap_or(failure).to_owned()
}

impl fmt::Display for MongoAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, database {}", self.server(), self.database)
    }
}

impl fmt::Debug for MongoAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
