//! A stand-in for mongot, to which a real mongod hands `$vectorSearch` and the index commands.
//!
//! It shows that the pipeline and the commands are right. It says nothing about Atlas's ranking.

use testkit::Mongod;

use std::{
    io,
    sync::{Arc, Mutex},
};

use futures::TryStreamExt;
use mongodb::{
    Client,
    bson::{Bson, Document, doc},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

const OP_MSG: i32 = 2013;

#[derive(Clone)]
pub struct Mongot {
    pub state: Arc<Mutex<State>>,
    client: Client,
}

#[derive(Default)]
pub struct State {
    /// Each index as `$listSearchIndexes` shows it, with its `database`.
    pub indexes: Vec<Document>,
    /// Each `vectorSearch` command so far.
    pub searches: Vec<Document>,
    /// Whether to refuse a new index, as a free Atlas cluster does its fourth.
    pub is_full: bool,
}

impl Mongot {
    pub async fn start() -> (Mongod, Self) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let mongod = Mongod::start(&[
            format!("--setParameter=mongotHost={address}"),
            format!("--setParameter=searchIndexManagementHostAndPort={address}"),
            "--setParameter=skipAuthenticationToMongot=true".into(),
            "--setParameter=skipAuthenticationToSearchIndexManagementServer=true".into(),
        ]);
        let client = Client::with_uri_str(mongod.uri("")).await.unwrap();
        let mongot = Self { state: Arc::default(), client };
        let server = mongot.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(server.clone().serve(stream));
            }
        });
        (mongod, mongot)
    }

    /// A message is its length, its id, the id that it answers, its kind, flags, a 0 and a document.
    async fn serve(self, mut stream: TcpStream) -> io::Result<()> {
        loop {
            let mut message = vec![0; stream.read_u32_le().await? as usize - 4];
            stream.read_exact(&mut message).await?;
            let id = i32::from_le_bytes(message[..4].try_into().unwrap());
            let command = Document::from_reader(&message[17..]).unwrap();

            let mut reply = self.answer(command).await;
            reply.entry("ok").or_insert(1.into());
            let reply = reply.to_vec().unwrap();
            let header = [21 + reply.len() as i32, 0, id, OP_MSG, 0].map(i32::to_le_bytes);
            stream.write_all(&[header.as_flattened(), &[0], &reply].concat()).await?;
        }
    }

    async fn answer(&self, command: Document) -> Document {
        let database = command.get_str("$db").unwrap();
        let ns = format!("{database}.chunked_docs");
        if command.contains_key("vectorSearch") {
            return match self.search(database, &command).await {
                Ok(rows) => doc! {"cursor": {"id": 0_i64, "ns": ns, "nextBatch": rows}},
                Err(message) => doc! {"ok": 0, "code": 8, "errmsg": message},
            };
        }
        let Ok(user_command) = command.get_document("userCommand") else {
            let client = command.get_document("internalClient");
            let version = client.and_then(|client| client.get_i32("maxWireVersion")).unwrap_or(21);
            return doc! {
                "ismaster": true, "isWritablePrimary": true,
                "minWireVersion": 0, "maxWireVersion": version,
                "maxBsonObjectSize": 16 << 20, "maxMessageSizeBytes": 48_000_000,
            };
        };

        let mut state = self.state.lock().unwrap();
        if let Ok(new) = user_command.get_array("indexes") {
            if state.is_full {
                let message = "The maximum number of FTS indexes has been reached";
                return doc! {"ok": 0, "code": 20, "errmsg": message};
            }
            let new = new[0].as_document().unwrap();
            let name = new.get("name");
            state.indexes.push(doc! {
                "database": database, "name": name, "type": new.get("type"),
                "latestDefinition": new.get("definition"), "status": "PENDING", "queryable": false,
            });
            return doc! {"indexesCreated": [{"id": "1", "name": name}]};
        }
        let mut listed = Vec::new();
        for index in state.indexes.iter_mut().filter(|index| is(index, "database", database)) {
            listed.push(index.clone());
            // A new index is ready only when it is asked about for the second time.
            if is(index, "status", "PENDING") {
                index.extend(doc! {"status": "READY", "queryable": true});
            }
        }
        doc! {"cursor": {"id": 0_i64, "ns": ns, "firstBatch": listed}}
    }

    async fn search(&self, database: &str, command: &Document) -> Result<Vec<Document>, &str> {
        let index = {
            let mut state = self.state.lock().unwrap();
            state.searches.push(command.clone());
            let mut indexes = state.indexes.iter().filter(|index| is(index, "database", database));
            indexes.find(|index| index.get("name") == command.get("index")).cloned()
        };
        let filter = command.get_document("filter").cloned().unwrap_or_default();
        match index {
            Some(index) if !filter.is_empty() && !index.to_string().contains("indexed.tags") => {
                return Err("Path 'indexed.tags' needs to be indexed as filter");
            }
            Some(index) if is(&index, "status", "READY") => {}
            Some(index) if is(&index, "status", "BUILDING") => {
                return Err("cannot query vector index while in state INITIAL_SYNC");
            }
            _ => return Ok(Vec::new()),
        }

        let numbers = |document: &Document, field: &str| -> Vec<f64> {
            document.get_array(field).into_iter().flatten().filter_map(Bson::as_f64).collect()
        };
        let query = numbers(command, "queryVector");
        let row = |piece: Document| {
            let vector = numbers(&piece, command.get_str("path").unwrap());
            let cosine: f64 = vector.iter().zip(&query).map(|(a, b)| a * b).sum();
            doc! {"_id": piece.get("_id"), "$vectorSearchScore": (1.0 + cosine) / 2.0}
        };
        let pieces = self.client.database(database).collection("chunked_docs");
        let mut rows: Vec<_> =
            pieces.find(filter).await.unwrap().map_ok(row).try_collect().await.unwrap();
        let score = |row: &Document| row.get_f64("$vectorSearchScore").unwrap();
        rows.sort_by(|a, b| score(b).total_cmp(&score(a)));
        rows.truncate(command.get_i32("limit").unwrap() as usize);
        Ok(rows)
    }
}

fn is(document: &Document, field: &str, value: &str) -> bool {
    document.get_str(field).is_ok_and(|found| found == value)
}
