//! [`Web`]: fetches a page, with limits on its address, size and time.

use std::{error::Error, time::Duration};

use agent_tools::{Passage, http::root_cause};
use reqwest::{Client, Url, header::CONTENT_TYPE, redirect::Policy};

use crate::{
    Html,
    address::Guard,
    html::{encoding_of, from_text},
    read_html,
};

const MAX_BYTES: usize = 5_000_000;
const MAX_REDIRECTS: usize = 10;

/// What [`fetch_page`](crate::fetch_page()) may reach. By default that is the public internet, and
/// no loopback, private or link-local address.
#[derive(Debug, Clone)]
pub struct Web {
    guard: Guard,
    time_limit: Duration,
}

impl Default for Web {
    fn default() -> Self {
        Self { guard: Guard::default(), time_limit: Duration::from_secs(30) }
    }
}

impl Web {
    /// Allows one host whatever its address, such as `wiki.internal`, `10.0.0.5` or `[::1]`.
    pub fn allowing(mut self, host: &str) -> Self {
        self.guard.allowed.push(host.into());
        self
    }

    /// Sets the time for one page, with its redirects. The default is 30 s.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// The page's text. Its source is the address that any redirects led to.
    pub async fn fetch(&self, url: &str) -> Result<Passage, String> {
        let page = tokio::time::timeout(self.time_limit, self.read(url)).await;
        page.unwrap_or_else(|_| Err("it took too long".into())).map_err(|error| {
            format!("the page cannot be read: {}. Try another address.", root_cause(&*error))
        })
    }

    async fn read(&self, url: &str) -> Result<Passage, Box<dyn Error + Send + Sync>> {
        let url = Url::parse(url.trim()).map_err(|_| "give a whole address, with http or https")?;
        self.guard.check_url(&url)?;
        let mut response = self.client()?.get(url).send().await?;
        if !response.status().is_success() {
            return Err(format!("the server answered {}", response.status()).into());
        }
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let kind = kind.unwrap_or("text/html").to_lowercase();
        if !["text/", "html", "json"].iter().any(|text| kind.contains(text)) {
            return Err(format!("it is {kind}, and not a web page or text").into());
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BYTES {
                return Err(format!("it is over {MAX_BYTES} bytes").into());
            }
        }
        let page = tokio::task::spawn_blocking(move || text_of(&bytes, &kind)).await?;
        // Keep only the cause. The advice after it is meant for someone who has the file.
        let Html { title, text } =
            page.map_err(|problem| problem.split(". ").next().unwrap_or_default().to_owned())?;
        if text.trim().is_empty() {
            return Err("it has no text, so it may need JavaScript".into());
        }
        let source = response.url().to_string();
        Ok(Passage {
            title: agent_tools::cut(title.as_ref().unwrap_or(&source), 200),
            source,
            body: text,
        })
    }

    fn client(&self) -> reqwest::Result<Client> {
        let guard = self.guard.clone();
        let redirects = Policy::custom(move |attempt| match guard.check_url(attempt.url()) {
            Err(refusal) => attempt.error(refusal),
            _ if attempt.previous().len() > MAX_REDIRECTS => attempt.error("it keeps redirecting"),
            Ok(()) => attempt.follow(),
        });
        let builder =
            Client::builder().user_agent(concat!("agent-web/", env!("CARGO_PKG_VERSION")));
        // No proxy: it would resolve the name itself, and the guard could not check the address.
        builder.no_proxy().dns_resolver(self.guard.clone()).redirect(redirects).build()
    }
}

fn text_of(bytes: &[u8], content_type: &str) -> Result<Html, String> {
    let decoded = encoding_of(content_type).map(|encoding| encoding.decode(bytes).0);
    if content_type.contains("html") {
        return decoded.map_or_else(|| read_html(bytes), |html| from_text(&html));
    }
    let text = decoded.unwrap_or_else(|| String::from_utf8_lossy(bytes));
    Ok(Html { title: None, text: text.into() })
}
