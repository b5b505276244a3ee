//! A server at a URL, over streamable HTTP.

use std::{error, sync::Arc, time::Duration};

use agent_tools::http::{Key, client_builder};
use reqwest::{
    Url,
    header::{AUTHORIZATION, HeaderMap},
    redirect::Policy,
};
use rmcp::transport::{
    StreamableHttpClientTransport, common::client_side_sse::ExponentialBackoff,
    streamable_http_client::StreamableHttpClientTransportConfig,
};

use crate::{
    Error,
    connection::{Connection, Opened},
    secrets::Secrets,
};

const MAX_REDIRECTS: usize = 5;

pub(crate) async fn connect(url: &str, key: Option<Key>, limit: Duration) -> Result<Opened, Error> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| Error::Unavailable {
        server: "at that address".into(),
        reason: "it is not a URL that starts with http:// or https://".into(),
    })?;
    let server = format!("at {}", url.origin().ascii_serialization());
    let unavailable = |reason| Error::Unavailable { server: server.clone(), reason };

    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    // Left alone, rmcp tries for ever to pick up a broken reply.
    let mut retries = ExponentialBackoff::default();
    retries.max_times = Some(2);
    config.retry_config = Arc::new(retries);

    let client = client(&url, key.as_ref()).map_err(|error| unavailable(error.to_string()))?;
    let transport = || StreamableHttpClientTransport::with_client(client.clone(), config.clone());
    Connection::open(transport, Secrets::of_address(&url, key), limit).await.map_err(unavailable)
}

fn client(url: &Url, key: Option<&Key>) -> Result<reqwest::Client, Box<dyn error::Error>> {
    let mut headers = HeaderMap::new();
    if let Some(key) = key {
        headers.insert(AUTHORIZATION, key.bearer()?);
    }
    // Servers often redirect `/mcp` to `/mcp/`. A call must not be sent on to another host.
    let origin = url.origin();
    let redirects = Policy::custom(move |next| {
        let is_safe = next.url().origin() == origin && next.previous().len() <= MAX_REDIRECTS;
        if is_safe { next.follow() } else { next.stop() }
    });
    // Use a new connection for each call. If the server is gone, the call then certainly never
    // reached it.
    let builder = client_builder(url).pool_max_idle_per_host(0);
    Ok(builder.default_headers(headers).redirect(redirects).build()?)
}
