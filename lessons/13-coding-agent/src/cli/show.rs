//! What the person sees while the agent works, and how they are asked.

use agent_cli::{Flags, note, visible};
use agent_loop::{Called, Event, Proposal, Verdict};

use crate::program::{
    edit::is_edit,
    permissions::{Permissions, choices},
};

/// Prints progress: to stdout in the demonstration, where it is the result, and otherwise to
/// stderr.
pub type Print = fn(&str);

pub async fn ask_person(permissions: Permissions, proposal: Proposal) -> Verdict {
    // A command has to fit on the screen. A diff may be longer, and scroll.
    if !is_edit(&proposal.tool) {
        return agent_cli::ask_approval(proposal).await;
    }
    if permissions.cover(&proposal) {
        note!("{}", preview(&proposal));
        return Verdict::Approve;
    }
    let typed = agent_cli::ask(&format!("{}{}", preview(&proposal), choices(&proposal))).await;
    permissions.decide(&proposal, typed.as_deref())
}

/// The demonstration's scripted person, who approves everything.
pub fn ask_script(permissions: &Permissions, call: &Proposal, print: Print) -> Verdict {
    if permissions.cover(call) {
        print(&format!("\n{}", preview(call)));
        return Verdict::Approve;
    }
    let typed = if is_edit(&call.tool) { "all" } else { "yes" };
    print(&format!("\n{}{}\n> {typed}\n", preview(call), choices(call)));
    permissions.decide(call, Some(typed))
}

fn preview(proposal: &Proposal) -> String {
    let lines = proposal.preview.iter().flat_map(|preview| preview.lines());
    let line = |line: &str| format!("    {}", visible(&line.replace('\t', "→   ")));
    lines.map(|it| format!("{}\n", line(it).trim_end())).collect()
}

/// A line for each call, unless `--trace` shows it in full.
pub fn observer(flags: &Flags, print: Print) -> impl Fn(Event<'_>) + Send + Sync + use<> {
    let (usual, is_traced) = (flags.observer(), flags.trace);
    move |event| match event {
        Event::Called(called) if !is_traced => print(&describe(called)),
        event => usual(event),
    }
}

fn describe(called: &Called) -> String {
    let (tool, result) = (&*called.call.name, called.text());
    match (tool, &called.result) {
        ("update_todos", Ok(_)) => format!("{tool}\n│ {}", result.replace('\n', "\n│ ")),
        ("list_files" | "search_files" | "read_file", Ok(_)) => {
            visible(&format!("{tool} {}", called.call.arguments))
        }
        _ => visible(&format!("{tool}: {}", result.lines().next().unwrap_or_default())),
    }
}
