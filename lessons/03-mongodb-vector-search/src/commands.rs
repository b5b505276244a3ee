//! `index`, `forget`, `search` and `page`: the lesson's library, on documents of your own.

use std::{path::PathBuf, sync::Arc};

use agent_cli::{ServiceFlags, note, say};
use agent_cli_documents::StoreFlags;
use agent_library::{Hit, Library, Mode};
use agent_tools::{Documents, Tag, get_page_content_for_summarization};
use anyhow::{Error, Result, ensure};
use clap::builder::RangedU64ValueParser;
use serde_json::json;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add files and folders to the --store, or bring it up to date with them
    Index {
        /// Markdown, text, PDF, HTML, Word, PowerPoint, Excel, OpenDocument, EPUB, CSV, source code,
        /// or JSON with `title` and `body`
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Give their pages this tag, for --where. It replaces any tags from an earlier run
        #[arg(long = "tag", value_name = "KEY=VALUE")]
        tags: Vec<Tag>,
    },
    /// Remove the pages of files and folders from the --store. The files themselves stay
    Forget {
        /// A file or folder that was indexed. It need not exist any more
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Make the --store refuse any search that has no --where for each of these keys
    RequireTags {
        /// Such as customer. They replace any earlier ones, so give none to lift them
        #[arg(value_name = "KEY")]
        keys: Vec<String>,
    },
    /// Show the passages that best match a query
    Search {
        /// A question, or some words
        #[arg(value_parser = agent_cli::not_blank)]
        query: String,
        /// How many passages to show
        #[arg(long, value_name = "N", default_value_t = 5)]
        #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=Library::MAX_LIMIT as u64))]
        limit: usize,
        /// vector, keyword or hybrid
        #[arg(long, default_value = "vector")]
        mode: Mode,
        /// Print an array of title, source, score and body
        #[arg(long)]
        json: bool,
    },
    /// Show a whole page
    Page {
        /// Its exact title
        #[arg(value_parser = agent_cli::not_blank)]
        title: String,
    },
}

impl Command {
    pub async fn run(self, store: &StoreFlags, flags: &ServiceFlags) -> Result<()> {
        match self {
            Self::Index { paths, tags } => {
                let report = store.index(flags, &paths, tags).await?;
                say!("{report}");
                ensure!(
                    report.failed.is_empty(),
                    "not everything was indexed. Fix what is named above, and run it again."
                );
                ensure!(
                    report.embedded + report.unchanged + report.removed > 0,
                    "there was nothing to index. `index --help` lists the kinds of file it reads."
                );
            }
            Self::Forget { paths } => {
                let report = store.forget(flags, &paths).await?;
                say!("Pages: {} removed.", report.removed);
                ensure!(report.failed.is_empty(), "not every path was found in the store.");
            }
            Self::RequireTags { keys } => store.require_tags(flags, &keys).await?,
            Self::Search { query, limit, mode, json } => {
                let library = store.open(flags).await?;
                let hits = library.search(&query, mode, limit).await?;
                let floor = library.model().relevance_floor();
                if mode == Mode::Vector && hits.first().is_some_and(|best| best.score < floor) {
                    note!(
                        "Every score is under {floor}, so the tool would say that nothing \
                         relevant was found."
                    );
                }
                if json {
                    say!("{}", serde_json::to_string_pretty(&hits)?);
                } else {
                    show(&hits);
                }
            }
            Self::Page { title } => {
                let library = store.open(flags).await?;
                let pages = library.pages_titled(&title).await.map_err(Error::from_boxed)?;
                let mut texts: Vec<_> = pages.iter().map(ToString::to_string).collect();
                if texts.is_empty() {
                    // The tool names the nearest titles.
                    let tool = get_page_content_for_summarization(Arc::new(library));
                    texts.push(tool.call(&json!({"user_query": title}).to_string()).await?);
                }
                say!("{}", texts.join("\n\n"));
            }
        }
        Ok(())
    }
}

fn show(hits: &[Hit]) {
    if hits.is_empty() {
        say!("Nothing matches.");
    }
    for (Hit { title, source, score, body }, rank) in hits.iter().zip(1..) {
        say!("{rank}. [{title}] {source} (score {score:.3})\n{body}\n");
    }
}
