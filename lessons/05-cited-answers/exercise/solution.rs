//! One solution to lesson 5's exercise.

use agent_loop::{Error, Flow, Hook, Message, Run, Turn, async_trait};

fn pages_for(line: &str, run: &Run) -> Vec<String> {
    let read = run.calls().into_iter().flat_map(|called| &called.passages);
    let cited = read.filter(|passage| line.contains(&format!("[{}]", passage.title)));
    cited.map(|passage| passage.body.clone()).collect()
}

async fn is_supported(line: &str, turn: &mut Turn<'_>) -> Result<bool, Error> {
    let pages = pages_for(line, turn.run());
    if pages.is_empty() {
        return Ok(false);
    }
    let task =
        format!("Pages: {pages:?}\nClaim: {line:?}\nDo the pages support all of it, yes or no?");
    let reply = turn.ask(&[Message::User(task)]).await?;
    Ok(reply.text.to_lowercase().starts_with("yes"))
}

struct LineByLine;

#[async_trait]
impl Hook for LineByLine {
    async fn before_answer(&self, turn: &mut Turn<'_>, answer: &mut String) -> Result<Flow, Error> {
        let mut failed = Vec::new();
        for line in answer.lines().filter(|line| !line.trim().is_empty()) {
            if !is_supported(line, turn).await? {
                failed.push(line);
            }
        }
        Ok(match (&failed[..], turn.sent_back()) {
            ([], _) => Flow::Pass,
            (_, 0) => Flow::SendBack(format!("No page supports these:\n{}", failed.join("\n"))),
            _ => Flow::End("no answer could be confirmed".into()),
        })
    }
}

mod checks;
