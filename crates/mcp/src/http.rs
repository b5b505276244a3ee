//! A server at a URL, over streamable HTTP.

use std::{net::IpAddr, sync::Arc, time::Duration};

use reqwest::{Url, redirect::Policy};
use rmcp::transport::{
    StreamableHttpClientTransport, common::client_side_sse::ExponentialBackoff,
    streamable_http_client::StreamableHttpClientTransportConfig,
};

use crate::{
    Error,
    connection::{Connection, Opened},
    secrets::Secrets,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 5;

pub(crate) async fn connect(
    url: &str,
    key: Option<String>,
    limit: Duration,
) -> Result<Opened, Error> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::Unavailable {
        server: "at that address".into(),
        reason: "it is not a URL that starts with http:// or https://".into(),
    })?;
    let server = format!("at {}", url.origin().ascii_serialization());
    let unavailable = |reason| Error::Unavailable { server: server.clone(), reason };
    if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
        return Err(unavailable(
            "the key holds a space or a stray character. Copy it again".into(),
        ));
    }

    let secrets = Secrets::of_address(&url, key.clone());
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    config.auth_header = key;
    // Left alone, rmcp tries for ever to pick up a broken reply.
    let mut retries = ExponentialBackoff::default();
    retries.max_times = Some(2);
    config.retry_config = Arc::new(retries);

    let client = client(&url).map_err(|error| unavailable(error.to_string()))?;
    let transport = StreamableHttpClientTransport::with_client(client, config);
    Connection::open(transport, secrets, limit).await.map_err(unavailable)
}

fn client(url: &Url) -> reqwest::Result<reqwest::Client> {
    // Servers often redirect `/mcp` to `/mcp/`. A call must not be sent on to another host.
    let origin = url.origin();
    let redirects = Policy::custom(move |next| {
        let is_safe = next.url().origin() == origin && next.previous().len() <= MAX_REDIRECTS;
        if is_safe { next.follow() } else { next.stop() }
    });
    // With a fresh connection for each call, a server that is gone is known not to have got it.
    let builder = reqwest::Client::builder().pool_max_idle_per_host(0);
    let builder = builder.redirect(redirects).connect_timeout(CONNECT_TIMEOUT);

    // A proxy cannot reach a server on this machine.
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if is_loopback { builder.no_proxy().build() } else { builder.build() }
}
