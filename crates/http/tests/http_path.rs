//! Retries, keys and tapes, through real HTTP on loopback.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_http::{Endpoint, Error, Event, Http, Key, Tape};
use serde_json::json;
use testkit::{Reply, Server, expect_contains, expect_lacks, tempfile};

const SECRET: &str = "a-secret-for-this-test";

fn endpoint(server: &Server) -> Endpoint {
    Endpoint::new("Service", server.url()).with_key(Some(Key::new("THE_KEY", SECRET)))
}

/// The wait that follows `reply`. It is read from the notice, and not sat through.
async fn wait_after(reply: Reply) -> Option<Duration> {
    let (notice, mut noticed) = tokio::sync::mpsc::unbounded_channel();
    let http = Http::live().with_observer(move |event| {
        if let Event::Retry { wait, .. } = event {
            notice.send(wait).unwrap();
        }
    });
    let (endpoint, body) = (endpoint(&Server::start([reply])), json!({}));
    tokio::select! {
        wait = noticed.recv() => wait,
        _ = http.post(&endpoint, &body) => None,
    }
}

#[tokio::test]
async fn it_waits_as_long_as_the_service_asks_and_only_if_waiting_can_help() {
    let gemini = |quota| json!([{"error": {"details": [{"violations": [{"quotaId": quota}]}, {"retryDelay": "45.8s"}]}}]);
    let limited = || Reply::status(429, "{}");
    for (reply, seconds) in [
        (limited().header("retry-after", "7"), Some(7.0)),
        (Reply::status(429, gemini("RequestsPerMinute")), Some(45.8)),
        (Reply::status(429, json!({"error": {"retry_after_seconds": 3}})), Some(3.0)),
        (limited().header("retry-after", "-1"), Some(0.5)),
        (limited().header("retry-after", "0"), Some(0.5)),
        (Reply::status(429, json!({"error": {"details": [{"retryDelay": "0s"}]}})), Some(1.0)),
        (Reply::status(429, json!({"error": {"details": [{"retryDelay": "7s"}]}})), Some(8.0)),
        (Reply::status(429, gemini("RequestsPerMinute")).header("retry-after", "1"), Some(45.8)),
        (limited().header("retry-after", "Fri, 31 Dec 2100 23:59:59 GMT"), None),
        (Reply::status(503, "<html>Down</html>"), Some(0.5)),
        (Reply::HangUp, Some(0.5)),
        (limited().header("retry-after", "3600"), None),
        (Reply::status(429, gemini("RequestsPerDay")), None),
        (Reply::status(429, json!({"error": {"message": "tokens per day (TPD)"}})), None),
        (Reply::status(429, json!({"error": {"code": "project_spend_limit_exceeded"}})), None),
        (Reply::status(429, json!({"error": {"code": "credit_balance_exhausted"}})), None),
        (Reply::status(429, json!({"error": {"message": "Request too large for m"}})), None),
        (Reply::status(413, json!({"error": {"code": "rate_limit_exceeded"}})), None),
        (Reply::status(400, json!({"detail": "The batch size limit is 1000"})), None),
    ] {
        assert_eq!(
            wait_after(reply.clone()).await,
            seconds.map(Duration::from_secs_f64),
            "{reply:?}"
        );
    }
}

#[tokio::test]
async fn nothing_is_sent_while_another_request_waits_out_a_rate_limit() {
    let server = Server::start([Reply::status(429, "{}").header("retry-after", "60")]);
    let refused = Arc::new(tokio::sync::Notify::new());
    let told = Arc::clone(&refused);
    let http = Http::live().with_observer(move |event| {
        if let Event::Retry { .. } = event {
            told.notify_one();
        }
    });
    let (endpoint, body) = (endpoint(&server), json!({}));
    let later = async {
        refused.notified().await;
        tokio::time::timeout(Duration::from_millis(200), http.post(&endpoint, &body)).await
    };
    tokio::select! {
        first = http.post(&endpoint, &body) => panic!("{first:?}"),
        later = later => assert!(later.is_err()),
    }
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_key_is_in_no_error_event_recording_or_debug_text() {
    let server = Server::start([Reply::status(
        401,
        json!({"error": {"message": format!("Bad key {SECRET}"), SECRET: "is unknown"}}),
    )]);
    let folder = tempfile::tempdir().unwrap();
    let (path, events) = (folder.path().join("run.json"), Arc::new(Mutex::new(String::new())));
    let log = Arc::clone(&events);
    let http = Http::record(&path)
        .unwrap()
        .with_observer(move |event| *log.lock().unwrap() += &format!("{event:?}"));

    let error = http.post(&endpoint(&server), &json!({})).await.unwrap_err();
    assert_eq!(server.requests()[0].headers["authorization"], format!("Bearer {SECRET}"));
    let recording = std::fs::read_to_string(path).unwrap();
    expect_contains("the recording", "Bad key [THE_KEY]", &recording);
    let in_address =
        Endpoint::new("Service", format!("http://me:{SECRET}@localhost/?key={SECRET}"));
    let shown =
        format!("{error} {error:?} {http:?} {in_address:?} {recording} {}", events.lock().unwrap());
    expect_lacks("all that was shown", SECRET, &shown);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([Reply::json(&json!({}))]);
    let server = Server::start([Reply::status(307, "").header("location", elsewhere.url())]);
    let error = Http::live().post(&endpoint(&server), &json!({})).await.unwrap_err();
    expect_contains("the error", "redirects are not followed", &error.to_string());
    assert_eq!(elsewhere.requests().len(), 0);
}

#[tokio::test]
async fn a_stream_in_any_format_is_read_once_and_a_key_in_any_header_is_redacted() {
    let event = format!("event: any\ndata: {}", json!({"key": SECRET}));
    let server = Server::start([Reply::Stream(vec![event], Duration::ZERO)]);
    let endpoint = endpoint(&server).with_key_header("x-api-key");
    let reply = Http::live().post(&endpoint, &json!({})).await.unwrap();
    assert_eq!(reply, json!({"events": [{"key": "[THE_KEY]"}]}));
    let [request] = server.requests().try_into().unwrap();
    assert_eq!(request.headers["x-api-key"], SECRET);
}

#[tokio::test]
async fn a_password_in_the_address_is_sent_as_a_header() {
    let server = Server::start([Reply::json(&json!({}))]);
    let endpoint = Endpoint::new("Service", server.url().replace("//", "//me:pw@"));
    Http::live().post(&endpoint, &json!({})).await.unwrap();
    assert_eq!(server.requests()[0].headers["authorization"], "Basic bWU6cHc=");
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    // Bound and not listening, so that nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://me:{SECRET}@{}", socket.local_addr().unwrap());
    let error = Http::live().post(&Endpoint::new("Service", url), &json!({})).await.unwrap_err();
    assert!(matches!(error, Error::Unreachable { .. }) && error.may_pass(), "{error:?}");
    expect_lacks("the error", SECRET, &format!("{error} {error:?}"));
}

#[tokio::test]
async fn only_a_request_that_was_sent_may_have_been_served() {
    let http = Http::live().with_timeout(Duration::from_secs(3));
    let post = async |url: &str| http.post(&Endpoint::new("S", url), &json!({})).await.unwrap_err();
    // Nothing answers this one's TLS handshake, so there is no connection to send on.
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (mute, silent) =
        (format!("https://{}", mute.local_addr().unwrap()), Server::start([Reply::Silence]));
    let (unsent, unanswered) = tokio::join!(post(&mute), post(silent.url()));
    expect_contains("the error", "no connection in 3 s", &unsent.to_string());
    assert!(!unsent.may_have_been_served() && unanswered.may_have_been_served());
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_recording() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [new, empty] = ["new.json", "empty.json"].map(|name| folder.path().join(name));
    std::fs::write(&empty, "").unwrap();
    for path in [new, empty] {
        Http::record(&path).unwrap();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[tokio::test]
async fn a_recording_has_one_writer_is_only_added_to_and_touches_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, draft) = (folder.path().join("run.json"), folder.path().join("run.json.draft"));
    std::fs::write(&draft, "mine").unwrap();
    let http = Http::record(&path).unwrap().with_about("A \"test\".");
    assert!(matches!(Http::record(&path), Err(Error::RecordingExists(_))));

    let mut earlier = String::new();
    for n in 0..3 {
        http.keep(&json!({"query": n}), &json!({"text": "a\nb"})).unwrap();
        let now = std::fs::read_to_string(&path).unwrap();
        assert!(now.starts_with(earlier.trim_end_matches([']', '}', ' ', '\n'])));
        assert_eq!(Tape::parse(&now).unwrap().about(), "A \"test\".");
        earlier = now;
    }
    let replay = Http::replay(Tape::parse(&earlier).unwrap());
    let reply = replay.post(&Endpoint::new("S", ""), &json!({"query": 2})).await.unwrap();
    assert_eq!(reply["text"], "a\nb");
    assert_eq!(std::fs::read_to_string(draft).unwrap(), "mine");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 2);
}

/// A recording in format 1. Every later release must play this text as it stands.
const FORMAT_1: &str = r#"{"version": 1, "kind": "recorded", "exchanges": [
    {"expect": {"query": "a"}, "status": 200, "reply": {"n": 1}},
    {"expect": {"question": "q", "results": [["the fact"]]}, "status": 404, "reply": {"error": "gone"}}
]}"#;

#[tokio::test]
async fn a_tape_answers_only_what_it_was_made_for() {
    let (http, endpoint) = (Http::replay(Tape::parse(FORMAT_1).unwrap()), Endpoint::new("S", ""));
    let post = async |body| {
        http.post(&endpoint, &body)
            .await
            .map_or_else(|error| error.to_string(), |ok| ok.to_string())
    };
    let chat = |result| json!({"model": "any", "question": "q", "results": [[result]]});

    expect_contains(
        "another query",
        "expects the query \"a\", not \"b\"",
        &post(json!({"query": "b"})).await,
    );
    assert_eq!(post(json!({"query": "a"})).await, r#"{"n":1}"#);
    expect_contains(
        "a reply left over",
        "1 of its replies unused",
        &http.finish().unwrap_err().to_string(),
    );
    expect_contains("a changed fact", "rests on \"the fact\"", &post(chat("another fact")).await);
    expect_contains(
        "a recorded refusal",
        "answered 404: gone",
        &post(chat("here is the fact.")).await,
    );
    expect_contains("one request too many", "no reply left", &post(json!({"query": "a"})).await);
    http.finish().unwrap();

    assert!(matches!(Tape::parse(r#"{"version": 2}"#), Err(Error::TapeVersion(2))));
}
