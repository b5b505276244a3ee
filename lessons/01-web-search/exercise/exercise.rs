//! Exercise 1: write a whole tool, `search_news`. `crates/tools/src/web_search.rs` shows how.
//!
//! 1. `news_tool` returns a tool called `search_news`, whose one required argument is `query`.
//! 2. Its description says that it finds news, and each argument's says what to pass. The check can
//!    only look for words: "news" or "headline" in the first, and at least two words in each.
//! 3. It searches Tavily's news, always: the model is not offered a topic. It returns the hits, or
//!    `No news about QUERY.` if there are none. If Tavily fails, it returns that error.
//! 4. It has one more argument, `max_results`, which is 2 when the model leaves it out.
//! 5. Whatever the model asks for, the tool asks Tavily for 3 results at most.
//! 6. A blank query costs no search. The model gets an error with the word "query" in it.
//!
//! ```text
//! tavily.search(query: &str, max_results: i64, topic: Topic).await -> Result<Vec<Hit>, Error>
//! enum Topic { General, Sports, News, Finance }
//! hit.to_string() -> String      // its title, address and extract
//! ```
//!
//! Check your work with `cargo xtask check 1`. If you are stuck, `cargo xtask hint 1`.

// The starter leaves some things unused until you fill it in.
#![allow(unused)]

use agent_tools::{Tavily, Tool, Topic, tool};
use anyhow::{Result, ensure};

// Write `search_news` here.

fn news_tool(tavily: Tavily) -> Tool {
    todo!("return search_news(tavily)")
}

mod checks;
