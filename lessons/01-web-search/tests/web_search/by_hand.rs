//! `web_search` without the macro, and proof that it is the same tool.

use agent_tools::{
    Tavily, Tool, Topic,
    http::{Error, Http, Tape},
};

fn web_search_by_hand(tavily: Tavily) -> Tool {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Arguments {
        /// What to look for, in a few words.
        query: String,
        /// How many results to return.
        #[serde(default = "five")]
        max_results: i64,
        /// The kind of source to search.
        #[serde(default = "general")]
        topic: Topic,
    }
    fn five() -> i64 {
        5
    }
    fn general() -> Topic {
        Topic::General
    }

    let description = "Search the web. Use it for anything recent, \
                       or that may have changed since you were trained.";
    Tool::new("web_search", description, move |args: Arguments| {
        let tavily = tavily.clone();
        async move {
            let hits = tavily.search(&args.query, args.max_results, args.topic).await?;
            if hits.is_empty() {
                return Ok("No web results. Try other words.".into());
            }
            let hits: Vec<String> = hits.iter().map(ToString::to_string).collect();
            Ok::<_, Error>(hits.join("\n\n"))
        }
    })
}

fn scripted_tavily() -> Tavily {
    let http = Http::replay(Tape::parse(fixtures::WEB_SEARCH_SCRIPT).unwrap());
    Tavily::new(&http, "https://example.com", None)
}

#[tokio::test]
async fn a_model_cannot_tell_the_two_apart() {
    let by_hand = web_search_by_hand(scripted_tavily());
    let by_macro = agent_tools::web_search(scripted_tavily());
    let arguments = r#"{"query": "things to do in Paris"}"#;

    assert_eq!(by_hand.definition(), by_macro.definition());
    assert_eq!(by_hand.call(arguments).await.unwrap(), by_macro.call(arguments).await.unwrap());
}
