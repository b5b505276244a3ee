//! Measures search itself. No chat model takes part, so this is a real measurement with no key.

use std::path::PathBuf;

use agent_cli::{ServiceFlags, heading, note, say};
use agent_cli_documents::StoreFlags;
use agent_eval::{
    Case, beir,
    metrics::{Labels, ndcg, recall},
};
use agent_library::{Hit, Library, Mode};
use agent_tools::{Documents, nearest};
use anyhow::{Error, Result, ensure};

#[derive(clap::Args)]
pub struct Args {
    /// A benchmark, laid out as the BEIR collection is: corpus.jsonl, queries.jsonl, and qrels.tsv or qrels/test.tsv
    folder: Option<PathBuf>,
    /// Use the `pages` of your own cases as the labels
    #[arg(long, value_name = "FILE", conflicts_with = "folder")]
    cases: Option<PathBuf>,
    #[command(flatten)]
    store: StoreFlags,
    #[command(flatten)]
    service: ServiceFlags,
}

pub async fn run(args: Args) -> Result<()> {
    match (&args.folder, args.cases.as_deref()) {
        (Some(folder), _) => {
            let queries = beir::labelled_queries(folder)?;
            let corpus = folder.join("corpus.jsonl");
            let library = args.store.open_corpus(&args.service, &corpus).await?;
            if let missing @ [first, ..] = &beir::missing_pages(&queries, &corpus)?[..] {
                let (file, count) = (corpus.display(), missing.len());
                note!("Labelled pages not found in {file}: {count}, such as {first:?}.");
            }
            measure(&library, &queries, |hit| hit.source).await
        }
        (None, None) => {
            let cases = Case::parse_all(fixtures::CASES)?;
            of_cases(&args.store.open_samples(&args.service).await?, &cases).await
        }
        (None, Some(path)) => {
            of_cases(&args.store.open(&args.service).await?, &Case::load_all(path)?).await
        }
    }
}

async fn of_cases(library: &Library, cases: &[Case]) -> Result<()> {
    let labelled = cases.iter().filter(|case| !case.pages.is_empty());
    let labels = |case: &Case| case.pages.iter().map(|title| (title.clone(), 1.0)).collect();
    let queries: Vec<_> = labelled.map(|case| (case.question.clone(), labels(case))).collect();
    ensure!(!queries.is_empty(), "no case has `pages`. List the titles that answer each question.");
    note_missing_pages(cases, library).await?;
    measure(library, &queries, |hit| hit.title).await
}

/// Names each page that a case lists and the store lacks. A misspelt title, or the wrong store,
/// would otherwise look like a poor search.
pub async fn note_missing_pages(cases: &[Case], library: &Library) -> Result<()> {
    let titles = Documents::titles(library).await.map_err(Error::from_boxed)?;
    for Case { id, pages, .. } in cases {
        for page in pages.iter().filter(|page| !titles.contains(page)) {
            let nearest = nearest(page, titles.iter().map(String::as_str));
            note!("{id}: the store has no page titled {page:?}. The nearest titles are {nearest}.");
        }
    }
    Ok(())
}

/// `name` is what the labels call a page by.
async fn measure(
    library: &Library,
    queries: &[(String, Labels)],
    name: fn(Hit) -> String,
) -> Result<()> {
    let noun = if queries.len() == 1 { "query" } else { "queries" };
    heading(&format!("Retrieval, measured on {} labelled {noun}", queries.len()));
    say!("mode     recall@5  nDCG@10");
    for mode in Mode::ALL {
        let (mut recalls, mut ndcgs) = (0.0, 0.0);
        for (query, labels) in queries {
            let hits = library.search_pages(query, mode, 10).await?;
            let ranking: Vec<String> = hits.into_iter().map(name).collect();
            recalls += recall(5, &ranking, labels);
            ndcgs += ndcg(10, &ranking, labels);
        }
        let count = queries.len() as f64;
        say!("{:9}{:<10.3}{:.3}", mode.name(), recalls / count, ndcgs / count);
    }
    Ok(())
}
