//! What was done, from the program's own record. A model may say "fixed" when it is not.

use agent_loop::{Called, Run};

use super::edit::is_edit;

pub fn summary(run: &Run) -> String {
    let (mut lines, mut last_command, mut is_stale) = (Vec::new(), None, false);
    for called in &run.tool_calls {
        match (&called.action, &called.result) {
            (Some(action), _) if action.state.went_wrong() => lines.push(action.to_string()),
            (Some(action), Ok(saved)) if is_edit(&action.tool) => {
                lines.extend((!lines.contains(saved)).then(|| saved.clone()));
                is_stale = true;
            }
            (Some(_), Ok(_)) => (last_command, is_stale) = (Some(called), false),
            _ => {}
        }
    }
    if lines.is_empty() {
        lines.push("No edit was saved.".into());
    }
    lines.push(last_command.map_or("No command ran to its end.".into(), describe));
    if is_stale && last_command.is_some() {
        lines.push("A file has been edited since then.".into());
    }
    lines.join("\n")
}

fn describe(called: &Called) -> String {
    let command = called.action.iter().map(|action| action.arguments["command"].to_string());
    let (command, result) = (command.collect::<String>(), called.text());
    format!("The last command was {command}. {}", result.lines().next().unwrap_or_default())
}
