//! A client for Tavily's search API.

use std::fmt;

use agent_http::{Endpoint, Error, Http, Key, setting};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cut;

/// Tavily may refuse a longer query.
const MAX_QUERY_CHARS: usize = 400;
/// Five hits of this size fit in a tool result, so that one long hit cannot crowd out the rest.
const MAX_SNIPPET_BYTES: usize = 1_500;

/// Tavily's web search. A basic search costs one credit.
#[derive(Debug, Clone)]
pub struct Tavily {
    http: Http,
    endpoint: Endpoint,
    is_keyless: bool,
    max_results: u8,
    raw_content: bool,
}

/// The kind of source to search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// The whole web.
    General,
    /// Sport, which Tavily files under news.
    Sports,
    /// Current events.
    News,
    /// Markets and companies.
    Finance,
}

/// One search result. A field that Tavily left out is empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The page's title.
    pub title: String,
    /// The page's address.
    pub url: String,
    /// The part of the page that matched, or the whole page under [`Tavily::with_raw_content`].
    pub content: String,
}

impl Tavily {
    /// A client for the API at `base_url`. With no key it uses Tavily's rate-limited keyless mode.
    pub fn new(http: &Http, base_url: &str, key: Option<Key>) -> Self {
        let is_keyless = key.is_none();
        let url = format!("{}/search", base_url.trim_end_matches('/'));
        let mut endpoint = Endpoint::new("Tavily", url).with_key(key);
        if is_keyless {
            endpoint = endpoint
                .with_header("X-Tavily-Access-Mode", "keyless")
                .with_key_advice("Put a free key from app.tavily.com in TAVILY_API_KEY.");
        }
        // Five snippets fit the 8,000 tokens a minute of Groq's free tier. Whole pages do not.
        Self { http: http.clone(), endpoint, is_keyless, max_results: 5, raw_content: false }
    }

    /// A client set up from `TAVILY_API_KEY` and `TAVILY_BASE_URL`, both optional.
    pub fn from_env(http: &Http) -> Self {
        let base_url = setting("TAVILY_BASE_URL").unwrap_or("https://api.tavily.com".into());
        Self::new(http, &base_url, Key::from_env("TAVILY_API_KEY"))
    }

    /// Raises the cap on results from 5, up to Tavily's 20. Raise the tool's
    /// [size limit](crate::Tool::with_size_limit) with it.
    pub fn with_max_results(mut self, cap: u8) -> Self {
        self.max_results = cap.clamp(1, 20);
        self
    }

    /// Asks for whole pages in place of snippets. Raise the tool's
    /// [size limit](crate::Tool::with_size_limit) with it.
    pub fn with_raw_content(mut self) -> Self {
        self.raw_content = true;
        self
    }

    /// Whether searches go out with no key.
    pub fn is_keyless(&self) -> bool {
        self.is_keyless
    }

    /// Searches the web. `max_results` is brought into range, and a long query is cut at a word.
    pub async fn search(
        &self,
        query: &str,
        max_results: i64,
        topic: Topic,
    ) -> Result<Vec<Hit>, Error> {
        let max_results = max_results.clamp(1, self.max_results.into());
        let mut request = json!({
            "query": shorten(query),
            "topic": if topic == Topic::Sports { Topic::News } else { topic },
            "max_results": max_results,
        });
        if self.raw_content {
            request["include_raw_content"] = true.into();
        }
        let reply = self.http.post(&self.endpoint, &request).await?;
        let Some(results) = reply["results"].as_array() else {
            return Err(Error::unexpected(&self.endpoint, "search results"));
        };
        let hits = results.iter().filter_map(|result| self.read_hit(result));
        Ok(hits.take(max_results as usize).collect())
    }

    fn read_hit(&self, result: &Value) -> Option<Hit> {
        let field = |name: &str| result[name].as_str().unwrap_or_default().trim();
        let content = match field("raw_content") {
            page if self.raw_content && !page.is_empty() => page.to_owned(),
            _ => cut(field("content"), MAX_SNIPPET_BYTES),
        };
        let hit = Hit { title: field("title").into(), url: field("url").into(), content };
        Some(hit).filter(|hit| !hit.url.is_empty() || !hit.content.is_empty())
    }
}

fn shorten(query: &str) -> &str {
    let query = query.trim();
    let Some((limit, _)) = query.char_indices().nth(MAX_QUERY_CHARS) else { return query };
    let kept = &query[..limit];
    kept.rsplit_once(char::is_whitespace).map_or(kept, |(words, _)| words)
}

/// The title, address and content, a line each.
impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![&*self.title, &self.url, &self.content];
        lines.retain(|line| !line.is_empty());
        f.write_str(&lines.join("\n"))
    }
}
