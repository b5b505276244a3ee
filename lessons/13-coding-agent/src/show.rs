//! What the person sees while the agent works, and when it has ended.

use agent_cli::{Flags, heading, model_says, note, say, visible};
use agent_folder::{Changes, Undone};
use agent_loop::{Called, Event, Run};
use anyhow::{Result, ensure};
use serde_json::json;

use crate::{args::Args, edit::is_edit};

/// A line for each call, unless `--trace` shows it in full.
pub fn observer(flags: &Flags) -> impl Fn(Event<'_>) + Send + Sync + use<> {
    let (usual, is_traced) = (flags.observer(), flags.trace);
    move |event| match event {
        Event::Called(called) if !is_traced => note!("{}", describe(called)),
        event => usual(event),
    }
}

fn describe(called: &Called) -> String {
    let (tool, result) = (&*called.call.name, called.text());
    match (tool, &called.result) {
        ("update_todos", Ok(_)) => format!("{tool}\n│ {}", result.replace('\n', "\n│ ")),
        (_, Ok(_)) if called.action.is_none() => {
            visible(&format!("{tool} {}", called.call.arguments))
        }
        _ => visible(&format!("{tool}: {}", result.lines().next().unwrap_or_default())),
    }
}

/// The model's answer, and then what the program itself has found. A model may say "fixed" when it
/// is not.
pub fn report(Args { flags, folder, .. }: &Args, run: &Run, changes: &Changes) -> Result<()> {
    let reported = flags.report_with(run, json!({"changed": changes.paths}), |answer| {
        say!();
        heading("What the model says");
        model_says(answer);
    });
    if !flags.json {
        say!();
        heading("What was done");
        say!("{}\n{}", list(changes), last_command(run));
    }
    if let Some(folder) = folder.as_ref().filter(|_| !changes.paths.is_empty()) {
        note!("To undo it, run this again with only: --folder {folder:?} --undo");
    }
    reported
}

pub fn undone(Undone { changes, left }: &Undone, flags: &Flags) -> Result<()> {
    if flags.json {
        say!("{:#}", json!({"changed": changes.paths}));
    } else {
        say!("{}", list(changes));
    }
    ensure!(left.is_empty(), "these were not undone:\n{}", left.join("\n"));
    Ok(())
}

fn list(Changes { paths, diff }: &Changes) -> String {
    if paths.is_empty() {
        return "No file was changed.".into();
    }
    format!("{}Changed: {}.", indented("", diff), visible(&paths.join(", ")))
}

fn last_command(run: &Run) -> String {
    let done: Vec<_> = run.tool_calls.iter().filter(|called| called.result.is_ok()).collect();
    let Some(at) = done.iter().rposition(|called| called.call.name == "run_command") else {
        return "No command ran to its end.".into();
    };
    let command: String =
        done[at].action.iter().map(|it| it.arguments["command"].to_string()).collect();
    let (result, is_stale) = (done[at].text(), done[at..].iter().any(|it| is_edit(&it.call.name)));
    let since = if is_stale { "\nA file has been edited since then." } else { "" };
    format!("The last command was {command}. {}{since}", result.lines().next().unwrap_or_default())
}

/// A diff or a command, with nothing in it that a terminal would hide. `label` goes in the margin.
pub fn indented(label: &str, text: &str) -> String {
    let lines = text.split_terminator('\n').zip([label].into_iter().chain(std::iter::repeat("")));
    let lines =
        lines.map(|(line, label)| format!("{label:4}{}", visible(&line.replace('\t', "→   "))));
    lines.map(|line| format!("{}\n", line.trim_end())).collect()
}
