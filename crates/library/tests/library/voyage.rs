//! The Voyage client, against scripted replies on loopback and against real ones.

use agent_http::{Http, Key};
use agent_library::{EmbeddingModel, Library, Location, Mode};
use serde_json::{Value, json};
use testkit::{Reply, Request, Server, expect_contains, expect_lacks};

use crate::expect_error;

pub fn model(server: &Server) -> EmbeddingModel {
    let key = Key::new("VOYAGE_API_KEY", "not-a-real-key");
    EmbeddingModel::voyage_at(
        Http::live(),
        EmbeddingModel::DEFAULT_VOYAGE,
        Some(key),
        Some(server.url()),
    )
}

/// A server that gives every text the same vector.
pub fn server(dimensions: usize) -> Server {
    Server::answering(move |request| vectors(request, dimensions))
}

pub fn vectors(request: &Request, dimensions: usize) -> Reply {
    let item = |index| json!({"index": index, "embedding": vec![1.0; dimensions]});
    Reply::json(&json!({"data": (0..inputs(request).len()).map(item).collect::<Value>()}))
}

/// Pages of one piece each, of which a batch holds eight.
pub fn long_pages(count: usize) -> String {
    let page = |number| json!({"title": number, "body": "word ".repeat(200)});
    (0..count).map(page).collect::<Value>().to_string()
}

fn inputs(request: &Request) -> Vec<&str> {
    request.body["input"].as_array().unwrap().iter().filter_map(Value::as_str).collect()
}

#[tokio::test]
async fn pages_go_as_documents_in_small_batches_and_a_question_as_a_query() {
    let server = server(4);
    let library = Library::create(&Location::Memory, model(&server)).await.unwrap();
    let book = json!({"title": "Book", "body": "word ".repeat(5_000)});
    library.index_json("book", &book.to_string()).await.unwrap();
    library.index_json("pages", &long_pages(16)).await.unwrap();
    library.search("a question", Mode::Vector, 5).await.unwrap();

    let mut requests = server.requests();
    let query = requests.pop().unwrap();
    assert_eq!(query.path, "/embeddings");
    assert_eq!(query.headers["authorization"], "Bearer not-a-real-key");
    assert_eq!(
        (&query.body["model"], &query.body["input_type"]),
        (&json!("voyage-4-lite"), &json!("query"))
    );
    assert_eq!(requests.len(), 3 + 2);
    for request in &requests {
        assert_eq!(request.body["input_type"], "document");
        assert!(inputs(request).concat().len() <= 9_000);
    }
}

#[tokio::test]
async fn a_429_is_waited_out() {
    let limited = Reply::status(429, json!({"detail": "3 RPM"})).header("retry-after", "0.001");
    let answer = Reply::json(&json!({"data": [{"index": 0, "embedding": [3, 4]}]}));
    assert_eq!(model(&Server::start([limited, answer])).ping().await.unwrap(), 2);
}

#[tokio::test]
async fn a_429_that_names_no_wait_gets_a_third_of_a_minute() {
    let server = Server::start([Reply::status(429, json!({"detail": "3 RPM"}))]);
    let (sender, mut waits) = tokio::sync::mpsc::unbounded_channel();
    let http = Http::live().with_observer(move |event| {
        if let agent_http::Event::Retry { wait, .. } = event {
            sender.send(wait).unwrap();
        }
    });
    let model = EmbeddingModel::voyage_at(http, "m", None, Some(server.url()));
    tokio::select! {
        outcome = model.ping() => panic!("it did not wait: {outcome:?}"),
        wait = waits.recv() => assert_eq!(wait.unwrap().as_secs(), 21),
    }
}

#[test]
fn the_key_decides_the_host_and_is_not_shown() {
    for (secret, host) in
        [("al-xyzzy", "https://ai.mongodb.com"), ("pa-xyzzy", "https://api.voyageai.com")]
    {
        let key = Some(Key::new("VOYAGE_API_KEY", secret));
        let shown = format!("{:?}", EmbeddingModel::voyage_at(Http::live(), "m", key, None));
        expect_contains("the model", host, &shown);
        expect_lacks("the model", secret, &shown);
    }
}

#[tokio::test]
async fn vectors_are_put_in_order_and_brought_to_length_1() {
    let data =
        json!([{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": "AAAAQAAAAAA="}]);
    let model = model(&Server::start([Reply::json(&json!({"data": data}))]));
    let vectors = model.document_vectors(&["a".into(), "b".into()]).await.unwrap();
    assert_eq!(vectors, [[1.0, 0.0], [0.0, 1.0]]);
}

#[tokio::test]
async fn a_reply_without_a_usable_vector_is_an_error() {
    let one = |embedding| json!([{"index": 0, "embedding": embedding}]);
    let not_a_number = "AADAfw==";
    for data in [
        json!(null),
        json!([]),
        one(json!([])),
        one(json!([0, 0])),
        one(json!("!")),
        one(json!(not_a_number)),
    ] {
        let server = Server::start([Reply::json(&json!({"data": data}))]);
        expect_error(model(&server).ping().await, &["one vector for each text"]);
    }
}

#[tokio::test]
#[ignore = "needs WIRE_DIR"]
async fn every_real_reply_means_what_it_should() {
    let replies = testkit::wire("voyage");
    assert_eq!(replies.len(), 4, "each of the files below is there");
    for (name, reply) in replies {
        let model = model(&Server::start([reply]));
        let (count, dimensions, first) = match &*name {
            "voyage-4-query-base64" => (1, 1024, 0.0275),
            "voyage-3-lite-three-inputs-base64" => (3, 512, 0.0307),
            "two-documents-zero-tokens-base64" => (2, 1024, -0.0073),
            "error-400-unknown-model" => {
                expect_error(model.ping().await, &["voyage-4-lite", "another embedding model"]);
                continue;
            }
            _ => panic!("say here what voyage/{name} means"),
        };
        let vectors = model.document_vectors(&vec!["text".into(); count]).await.unwrap();
        assert_eq!((vectors.len(), vectors[0].len()), (count, dimensions), "{name}");
        assert!((vectors[0][0] - first).abs() < 0.0001, "{name}: {}", vectors[0][0]);
    }
}
