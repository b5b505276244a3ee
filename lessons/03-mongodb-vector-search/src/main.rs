//! Lesson 3: two tools over documents. One searches by meaning, and one looks up a title.

use std::sync::Arc;

use agent_library::{EmbeddingModel, Library, Location, Mode};
use agent_tools::{
    Documents, Tool, get_information_for_question_answering, get_page_content_for_summarization,
};

const PAGES: &str = r#"
    {"title": "Backups", "body": "Keep three copies of the data, and test a restore."}
    {"title": "Indexes", "body": "An index makes a query fast, and a write slower."}"#;

pub fn tools(library: Library) -> [Tool; 2] {
    let documents: Arc<dyn Documents> = Arc::new(library.with_mode(Mode::Vector));
    [
        get_information_for_question_answering(documents.clone()),
        get_page_content_for_summarization(documents),
    ]
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let library = Library::create(&Location::Memory, EmbeddingModel::local()).await?;
    library.index_json("samples", PAGES).await?;
    let [search, look_up] = tools(library);

    println!("{}", search.call(r#"{"user_query": "How do I avoid losing data?"}"#).await?);
    println!("{}", look_up.call(r#"{"user_query": "Indexes"}"#).await?);
    Ok(())
}
