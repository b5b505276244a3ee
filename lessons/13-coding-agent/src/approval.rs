//! Shows a person all that one reply would do, and asks them once.

use agent_cli::{ask_in_sight, note, verdict};
use agent_loop::{Proposal, Run, Verdict};
use anyhow::Result;

use crate::{edit::is_edit, show::indented};

const YES: &str = "Type yes to approve, or else your reason.";
const YES_OR_ALL: &str =
    "Type yes to approve, all to approve every edit in this run, or else your reason.";

#[derive(Default)]
pub struct Person {
    allows_all_edits: bool,
}

impl Person {
    /// Decides each action that waits in `run`.
    pub async fn review(&mut self, run: &mut Run) -> Result<()> {
        let (waiting, mut diffs, mut commands) = (run.waiting(), String::new(), String::new());
        for (action, number) in waiting.iter().zip(1..) {
            let shown = if is_edit(&action.tool) { &mut diffs } else { &mut commands };
            let label = if waiting.len() > 1 { format!("{number}.") } else { String::new() };
            *shown += &indented(&label, action.preview.as_deref().unwrap_or_default());
        }
        let (on_edits, on_commands) = self.ask(&diffs, &commands).await;
        for action in waiting {
            let verdict = if is_edit(&action.tool) { &on_edits } else { &on_commands };
            run.decide(&action.id, verdict.clone())?;
        }
        Ok(())
    }

    /// Diffs may be long, and scroll. The commands come last, so that none can hide above them.
    async fn ask(&mut self, diffs: &str, commands: &str) -> (Verdict, Verdict) {
        note!("{}", format!("\n{diffs}").trim_end());
        if !diffs.is_empty() && !self.allows_all_edits {
            let typed = ask_in_sight(&format!("{commands}{YES_OR_ALL}")).await;
            self.allows_all_edits =
                typed.as_ref().is_ok_and(|it| it.trim().eq_ignore_ascii_case("all"));
            if !self.allows_all_edits {
                let on_both = decision(typed);
                return (on_both.clone(), on_both);
            }
        }
        if commands.is_empty() {
            return (Verdict::Approve, Verdict::Approve);
        }
        (Verdict::Approve, decision(ask_in_sight(&format!("{commands}{YES}")).await))
    }
}

/// The approver for `--call`, which makes one call and has no run.
pub async fn review_one(call: Proposal) -> Verdict {
    let (shown, mut person) = (indented("", &call.preview.unwrap_or_default()), Person::default());
    if is_edit(&call.tool) {
        person.ask(&shown, "").await.0
    } else {
        person.ask("", &shown).await.1
    }
}

fn decision(typed: Result<String, Verdict>) -> Verdict {
    typed.map_or_else(|refusal| refusal, |typed| verdict(&typed))
}
