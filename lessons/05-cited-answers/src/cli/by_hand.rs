//! With no agent: call a tool, or check an answer that you write.

use agent_citations::{Problem, check};
use agent_cli::{Flags, ToolFlags, say};
use agent_tools::{Documents, Passage, Tool, nearest};
use anyhow::{Result, anyhow, bail};

#[derive(clap::Args)]
pub struct ByHand {
    /// Check this answer of your own. Add --local or --live for a judge
    #[arg(long, value_name = "ANSWER", requires = "read", value_parser = agent_cli::not_blank)]
    #[arg(allow_hyphen_values = true, conflicts_with_all = ["question", "conversation"])]
    check: Option<String>,
    /// With --check, a page that counts as read. Repeat it for more
    #[arg(long, value_name = "TITLE", requires = "check")]
    read: Vec<String>,
    #[command(flatten)]
    pub tools: ToolFlags,
}

impl ByHand {
    pub fn given(&self) -> bool {
        self.check.is_some() || self.tools.given()
    }

    pub async fn run(
        &self,
        tools: [Tool; 2],
        documents: &dyn Documents,
        flags: &Flags,
    ) -> Result<()> {
        let Some(answer) = &self.check else { return self.tools.run(tools).await };
        let read = self.pages(documents).await?;
        // The script has no ruling on an answer of yours.
        let has_judge = !flags.is_built_in();
        let judge = has_judge.then(|| agent_cli_answers::judge(flags)).transpose()?;
        let mut found = check(answer, &read, judge.as_deref()).await;
        found.problems.extend(found.admits.then_some(Problem::NotSearched));
        match flags.json {
            true => say!("{:#}", found.to_json()),
            false => agent_cli_answers::show::findings("answer", &found),
        }
        match &found.problems[..] {
            [] => Ok(()),
            [Problem::NoJudge] => bail!(
                "code found no fault, but it takes a judge to confirm a claim. Add --local or --live."
            ),
            _ => bail!("the answer failed its check. Fix the problems above."),
        }
    }

    async fn pages(&self, documents: &dyn Documents) -> Result<Vec<Passage>> {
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
        Ok(read)
    }
}
