//! [`Listener`]: the port on which a server takes streamable HTTP, and the checks on each request.

use std::{convert::Infallible, net::SocketAddr, sync::Arc, time::Duration};

use agent_tools::http::Key;
use constant_time_eq::constant_time_eq;
use http_body_util::{BodyExt, Full, combinators::BoxBody};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{AUTHORIZATION, HeaderValue, WWW_AUTHENTICATE},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::{
    ServerHandler,
    transport::{
        StreamableHttpServerConfig, StreamableHttpService,
        streamable_http_server::session::local::LocalSessionManager,
    },
};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use crate::Error;

const PATH: &str = "/mcp";
const THIS_MACHINE: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const MAX_REQUEST_BYTES: usize = 4 << 20;
const MAX_CONNECTIONS: usize = 1_000;
const TIME_FOR_HEADERS: Duration = Duration::from_secs(30);

type Service<H> = StreamableHttpService<H, LocalSessionManager>;
type Reply = Response<BoxBody<Bytes, Infallible>>;

/// An open port, for [`Server::serve_http`](crate::Server::serve_http).
///
/// ```no_run
/// # async fn example(server: agent_mcp::Server) -> Result<(), agent_mcp::Error> {
/// let key = agent_tools::http::Key::from_env("MCP_TOKEN");
/// let listener = agent_mcp::Listener::bind(([127, 0, 0, 1], 8808), key).await?;
/// assert_eq!(listener.url(), "http://127.0.0.1:8808/mcp");
/// server.serve_http(listener).await
/// # }
/// ```
///
/// Any web page can make a browser send a request to this machine. So a request is refused if its
/// `Origin` header names a page from elsewhere, or its `Host` header a name that is not ours.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    /// The `Authorization` header that each request must have.
    bearer: Option<HeaderValue>,
    hosts: Vec<String>,
}

impl Listener {
    /// Opens `address`, in which port 0 means any free port. Each request must carry `key` as a
    /// bearer token. Only a loopback address, which no other machine can reach, may go without one.
    ///
    /// Nothing is encrypted. Across a network, put a proxy with TLS in front.
    pub async fn bind(address: impl Into<SocketAddr>, key: Option<Key>) -> Result<Self, Error> {
        let address = address.into();
        if key.is_none() && !address.ip().is_loopback() {
            return Err(Error::NeedsKey(address));
        }
        let failed = |reason: String| Error::CannotListen { address, reason };
        let bearer = key.map(|key| key.bearer()).transpose();
        let bearer = bearer.map_err(|error| failed(error.to_string()))?;

        let socket = TcpListener::bind(address).await;
        let socket = socket.map_err(|error| failed(format!("{error}. Try another address")))?;
        let address = socket.local_addr().map_err(|error| failed(error.to_string()))?;
        Ok(Self { socket, address, bearer, hosts: THIS_MACHINE.map(String::from).into() })
    }

    /// Accepts these names in `Host`, such as `tools.example.com`. `localhost` and the IP address
    /// that a client connected to are always accepted.
    pub fn allow_hosts(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.hosts.extend(names.into_iter().map(Into::into));
        self
    }

    /// What a client's configuration needs.
    pub fn url(&self) -> String {
        format!("http://{}{PATH}", self.address)
    }

    /// Never returns. Dropping the future closes every connection and session.
    pub(crate) async fn serve(self, handler: impl ServerHandler + Clone) -> Infallible {
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(self.hosts)
            .with_allowed_origins(THIS_MACHINE.map(|host| format!("http://{host}:*")))
            .with_max_request_body_bytes(MAX_REQUEST_BYTES);
        let _sessions = config.cancellation_token.clone().drop_guard();
        let service = Service::new(move || Ok(handler.clone()), Arc::default(), config);

        let mut connections = JoinSet::new();
        loop {
            let Ok((stream, _)) = self.socket.accept().await else {
                // An error such as too many open files, which clears when a client hangs up.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            if connections.len() < MAX_CONNECTIONS {
                connections.spawn(converse(stream, service.clone(), self.bearer.clone()));
            }
        }
    }
}

async fn converse(
    stream: TcpStream,
    mut service: Service<impl ServerHandler>,
    bearer: Option<HeaderValue>,
) {
    let reached = stream.local_addr().map(|address| address.ip().to_canonical().to_string());
    service.config.allowed_hosts.extend(reached);
    // A reply is written in small pieces, and each would otherwise wait for the one before.
    let _ = stream.set_nodelay(true);

    let answer = service_fn(|request| async {
        Ok::<_, Infallible>(answer(request, &service, bearer.as_ref()).await)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(TIME_FOR_HEADERS);
    // A connection that breaks is the client's to report.
    let _ = http.serve_connection(TokioIo::new(stream), answer).await;
}

async fn answer(
    request: Request<Incoming>,
    service: &Service<impl ServerHandler>,
    bearer: Option<&HeaderValue>,
) -> Reply {
    if request.uri().path().trim_end_matches('/') != PATH {
        return refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp.");
    }
    if bearer.is_some_and(|bearer| !carries(&request, bearer)) {
        let advice = "Send this server's token in the header `Authorization: Bearer TOKEN`.";
        let mut refusal = refusal(StatusCode::UNAUTHORIZED, advice);
        refusal.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        return refusal;
    }
    let ends_a_session = request.method() == Method::DELETE;
    // rmcp checks `Host`, `Origin` and the size.
    let mut reply = service.handle(request).await;
    // Python's client reports rmcp's 202 as a failure.
    if ends_a_session && reply.status() == StatusCode::ACCEPTED {
        *reply.status_mut() = StatusCode::NO_CONTENT;
    }
    reply
}

fn carries(request: &Request<Incoming>, bearer: &HeaderValue) -> bool {
    let (scheme, token) = bearer.as_bytes().split_at("Bearer ".len());
    let given = request.headers().get(AUTHORIZATION);
    let given = given.and_then(|given| given.as_bytes().split_at_checked(scheme.len()));
    // `==` stops at the first wrong byte, so its timing would give the token away.
    given.is_some_and(|given| {
        given.0.eq_ignore_ascii_case(scheme) && constant_time_eq(given.1, token)
    })
}

fn refusal(status: StatusCode, advice: &'static str) -> Reply {
    let mut reply = Response::new(Full::from(advice).boxed());
    *reply.status_mut() = status;
    reply
}
