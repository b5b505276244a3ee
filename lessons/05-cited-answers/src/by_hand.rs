//! Checks an answer that you write, so that you can try to get a false one past.

use agent_citations::check;
use agent_tools::{Documents, nearest};
use anyhow::{Result, anyhow, bail, ensure};

use crate::show;

#[derive(clap::Args)]
pub struct Flags {
    /// Check this answer of your own, and ask no model
    #[arg(long, value_name = "ANSWER", requires = "read", conflicts_with_all = ["question", "json"])]
    #[arg(allow_hyphen_values = true)]
    pub check: Option<String>,
    /// With --check, a page that counts as read. Repeat it for more
    #[arg(long, value_name = "TITLE", requires = "check")]
    read: Vec<String>,
}

impl Flags {
    pub async fn run(&self, answer: &str, documents: &impl Documents) -> Result<()> {
        let mut read = Vec::new();
        for title in &self.read {
            let pages = documents.pages_titled(title).await.map_err(|error| anyhow!(error))?;
            if pages.is_empty() {
                let titles = documents.titles().await.map_err(|error| anyhow!(error))?;
                let nearest = nearest(title, titles.iter().map(String::as_str));
                bail!("no page is titled {title:?}. The nearest titles are {nearest}.");
            }
            read.extend(pages);
        }
        let verdict = check(answer, &read);
        show::verdict(answer, &verdict);
        ensure!(verdict.is_ok(), "the answer failed its checks. Mend the problems above.");
        Ok(())
    }
}
