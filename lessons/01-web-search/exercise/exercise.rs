//! Exercise 1: write `search_news`, a narrow tool for headlines.
//!
//! 1. It searches Tavily's news, always. The model is not offered a topic.
//! 2. Its description says that it finds news, and each argument's says what to pass. The check can
//!    only look for words: "news" or "headline" in the first, and at least two words in each.
//! 3. It has one more argument, `max_results`, which is 3 when the model leaves it out.
//! 4. It returns one line a hit, as `Title (url)`, and leaves out a hit that has no url.
//! 5. With nothing to show, it returns `No news about QUERY.`, as `Ok` and not as an error.
//! 6. If Tavily fails, the tool returns that error.
//!
//! ```text
//! tavily.search(query: &str, max_results: i64, topic: Topic).await -> Result<Vec<Hit>, Error>
//! enum Topic { General, Sports, News, Finance }
//! struct Hit { title: String, url: String, content: String }   // a missing field is ""
//! ```
//!
//! Check your work with `cargo xtask check 1`. If you are stuck, `cargo xtask hint 1`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::{Hit, Tavily, Topic, http::Error, tool};

/// Replace this line with what the model should know about the tool.
#[tool]
async fn search_news(
    #[state] tavily: &Tavily,
    /// What the news should be about.
    query: String,
) -> Result<String, Error> {
    todo!("call tavily.search, and turn its hits into headlines")
}

mod checks;
