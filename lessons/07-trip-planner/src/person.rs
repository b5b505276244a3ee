//! Asks the person at the keyboard.

use agent_loop::Verdict;
use serde_json::Value;

pub fn ask(tool: &str, arguments: &Value) -> Verdict {
    lesson::prompt(&question(tool, arguments));
    let mut typed = String::new();
    match std::io::stdin().read_line(&mut typed) {
        Ok(1..) => verdict(&typed),
        _ => {
            lesson::note!("There is no one to ask, so the action is refused.");
            Verdict::Refuse("there is no one to ask".into())
        }
    }
}

/// Shows the call itself. The model's description of it could say anything.
pub fn question(tool: &str, arguments: &Value) -> String {
    format!(
        "The model asks to run:\n  {tool} {arguments}\nType yes to approve, or else your reason."
    )
}

/// Only a plain yes approves: "yes, but cheaper" is a reason.
pub fn verdict(typed: &str) -> Verdict {
    match typed.trim().to_lowercase().as_str() {
        "y" | "yes" => Verdict::Approve,
        "" | "n" | "no" => Verdict::Refuse("the traveller said no".into()),
        _ => Verdict::Refuse(typed.trim().into()),
    }
}
