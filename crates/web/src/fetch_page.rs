//! The tool that reads one web page. It is an action, since a model can put anything that it has
//! read into an address.

use agent_tools::{Output, one_part, tool};

use crate::Web;

/// Read a web page in full. Use it when a search result is promising, but too short.
#[tool(action, idempotent)]
pub async fn fetch_page(
    #[state] web: &Web,
    /// The page's whole address.
    url: String,
    /// Leave it out, unless a result says that the page has another part.
    part: Option<usize>,
) -> Result<Output, String> {
    one_part(&[web.fetch(&url).await?], part)
}
