//! The HTTP client. It is made on first use, and kept with its connections.

use std::{sync::OnceLock, time::Duration};

use reqwest::{Client, ClientBuilder, Url, redirect::Policy};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// One client for this machine and one for the rest. They differ only in their use of a proxy.
#[derive(Default)]
pub(crate) struct Connections {
    loopback: OnceLock<Client>,
    remote: OnceLock<Client>,
}

impl Connections {
    pub fn client(&self, url: &Url) -> reqwest::Result<&Client> {
        let kept = if is_loopback(url) { &self.loopback } else { &self.remote };
        if let Some(client) = kept.get() {
            return Ok(client);
        }
        let client = client_builder(url).build()?;
        Ok(kept.get_or_init(|| client))
    }
}

/// How every client for `url` is set up. It is public for a protocol that [`Http`](crate::Http)
/// does not speak, such as MCP.
pub fn client_builder(url: &Url) -> ClientBuilder {
    // No redirect is followed, so a key reaches only the host that it was meant for.
    let builder = Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT);
    // A proxy cannot reach a server on this machine.
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}
