//! `--check`: an answer that you write goes through the check, with no agent.

use agent_citations::{Problem, check};
use agent_cli::{Flags, say};
use agent_cli_answers::{judge, show};
use agent_tools::{Documents, nearest};
use anyhow::{Result, anyhow, bail};

pub async fn check_answer(
    answer: &str,
    titles: &[String],
    documents: &dyn Documents,
    flags: &Flags,
) -> Result<()> {
    let mut read = Vec::new();
    for title in titles {
        let pages = documents.pages_titled(title).await.map_err(|error| anyhow!(error))?;
        if pages.is_empty() {
            let all = documents.titles().await.map_err(|error| anyhow!(error))?;
            let nearest = nearest(title, all.iter().map(String::as_str));
            bail!("no page is titled {title:?}. The nearest titles are {nearest}.");
        }
        read.extend(pages);
    }
    // The script has no verdict on an answer of yours.
    let judge = (!flags.is_built_in()).then(|| judge(flags)).transpose()?;
    let mut found = check(answer, &read, judge.as_deref()).await;
    found.problems.extend(found.admits.then_some(Problem::NotSearched));
    if flags.json {
        say!("{:#}", found.to_json());
    } else {
        show::answer(&found);
        show::sources_and_sentences(&found);
    }
    match &found.problems[..] {
        [] => Ok(()),
        [Problem::NoJudge] => bail!(
            "code found no fault, but it takes a judge to confirm a claim. \
             Add --play, --local or --live."
        ),
        _ => bail!("the answer failed its check. Fix the problems above."),
    }
}
