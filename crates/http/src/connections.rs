//! Chooses the client that carries a request. Each is made on first use, and kept with its connections.

use std::{sync::OnceLock, time::Duration};

use http::Request;
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use reqwest::{Body, Client, Response, Url, redirect::Policy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// An error of either kind of client.
pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

#[derive(Default)]
pub(crate) struct Connections {
    /// For a server on this machine without TLS, such as Ollama. reqwest cannot make a client without
    /// loading the system's certificates, which takes longer than all the rest of a short run.
    plain: OnceLock<legacy::Client<HttpConnector, Body>>,
    loopback: OnceLock<Client>,
    remote: OnceLock<Client>,
}

impl Connections {
    /// No redirect is followed, so a key reaches only the host that it was meant for.
    pub async fn post(&self, url: Url, request: Request<Body>) -> Result<Response, Failure> {
        // Only reqwest turns a name and password in the address into a header.
        if is_loopback(&url) && url.scheme() == "http" && !url.authority().contains('@') {
            let response = self.plain.get_or_init(plain_client).request(request).await?;
            return Ok(response.map(Body::wrap).into());
        }
        let (head, body) = request.into_parts();
        let request = self.client(&url)?.post(url).headers(head.headers).body(body);
        Ok(request.send().await.map_err(reqwest::Error::without_url)?)
    }

    fn client(&self, url: &Url) -> reqwest::Result<&Client> {
        let builder = Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        // A proxy cannot reach a server on this machine.
        let (kept, builder) = if is_loopback(url) {
            (&self.loopback, builder.no_proxy())
        } else {
            (&self.remote, builder)
        };
        if let Some(client) = kept.get() {
            return Ok(client);
        }
        let client = builder.build()?;
        Ok(kept.get_or_init(|| client))
    }
}

fn plain_client() -> legacy::Client<HttpConnector, Body> {
    let mut connector = HttpConnector::new();
    connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
    connector.set_nodelay(true);
    legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

/// Whether the request failed before any of it was sent.
pub(crate) fn was_never_sent(failure: &Failure) -> bool {
    let unsent = |error: &reqwest::Error| error.is_connect() || error.is_builder();
    failure.is::<http::Error>()
        || failure.downcast_ref().is_some_and(unsent)
        || failure.downcast_ref().is_some_and(legacy::Error::is_connect)
}
