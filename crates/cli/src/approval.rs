//! Asks the person at the keyboard whether an action may run.

use agent_loop::{Proposal, Verdict};
use console::Term;
use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

use crate::{keyboard, note, screen::Screen};

/// The most bytes of arguments to show beside a preview. More would bury it, and it says the same.
const MAX_BYTES_BESIDE_PREVIEW: usize = 300;

/// An approver for `Toolbox::with_async_approver`. On a Unix terminal, dropping the future, as at
/// Ctrl-C, leaves the keyboard free for the next prompt.
pub async fn ask_approval(proposal: Proposal) -> Verdict {
    ask_in_sight(&approval_question(&proposal)).await.map_or_else(|no| no, |typed| verdict(&typed))
}

/// Asks for an approval, and gives what was typed. Gives a refusal if there is no one to ask, or if
/// a part of `question` would scroll out of sight.
pub async fn ask_in_sight(question: &str) -> Result<String, Verdict> {
    if Screen::of(Term::stderr()).is_some_and(|screen| !screen.fits(question)) {
        note!("A call does not fit on the screen, so it is refused. A larger window shows more.");
        return Err(Verdict::Refuse("it is too long to show. Ask for less in each call".into()));
    }
    keyboard::ask(question).await.ok_or_else(|| {
        note!("There is no one to ask, so the action is refused.");
        Verdict::Refuse("there is no one to ask".into())
    })
}

/// Shows the call and the tool's preview of it, since the model's own description could be false.
fn approval_question(Proposal { tool, arguments, preview, .. }: &Proposal) -> String {
    let mut call = format!("{tool} {arguments}");
    if preview.is_some() && call.len() > MAX_BYTES_BESIDE_PREVIEW {
        call.clone_from(tool);
    }
    let mut question = format!("The model asks to run:\n  {}\n", visible(&call));
    for line in preview.iter().flat_map(|preview| preview.lines()) {
        question += &format!("    {}\n", visible(line));
    }
    question + "Type yes to approve, or else your reason."
}

/// Only a plain yes approves: "yes, but cheaper" is a reason.
pub fn verdict(typed: &str) -> Verdict {
    match typed.trim().to_lowercase().as_str() {
        "y" | "yes" => Verdict::Approve,
        "" | "n" | "no" => Verdict::Refuse("the person said no".into()),
        _ => Verdict::Refuse(typed.trim().into()),
    }
}

/// Escapes each character that would move the cursor, or that a person could not see.
pub fn visible(line: &str) -> String {
    let unseen = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    let show = |c: char| {
        let is_hidden = c.is_control() || (c.is_whitespace() && c != ' ') || unseen.contains(c);
        if is_hidden { format!("\\u{:04x}", u32::from(c)) } else { c.into() }
    };
    line.chars().map(show).collect()
}
