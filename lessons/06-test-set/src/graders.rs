//! Five questions about one run. Each grader passes it, or says why not.

use agent_citations::{Checked, Verified};

use crate::cases::Case;

pub type Grade = Result<(), String>;
type Grader = fn(&Case, &Checked) -> Grade;

pub const GRADERS: [(&str, Grader); 5] = [
    ("calls", calls),
    ("facts", facts),
    ("grounded", grounded),
    ("admits", admits),
    ("cost", cost),
];

/// Did it use the right tools?
fn calls(case: &Case, checked: &Checked) -> Grade {
    let worked = |tool: &str| {
        checked
            .run
            .tool_calls
            .iter()
            .any(|called| called.call.name == tool && called.result.is_ok())
    };
    match case.calls.iter().find(|tool| !worked(tool)) {
        Some(tool) => Err(format!("it never used {tool}")),
        None => Ok(()),
    }
}

/// Does the answer say what it must?
fn facts(case: &Case, checked: &Checked) -> Grade {
    // A title in a citation is not something that the answer says.
    let parts = checked.run.answer().unwrap_or_default().split('[');
    let said: String =
        parts.map(|part| part.split_once(']').map_or(part, |(_, after)| after)).collect();
    match case.facts.iter().find(|fact| !mentions(&said, fact)) {
        Some(fact) => Err(format!("the answer lacks {fact:?}")),
        None => Ok(()),
    }
}

/// Did it pass lesson 5's checks?
fn grounded(_: &Case, checked: &Checked) -> Grade {
    match &checked.verdict {
        Ok(_) => Ok(()),
        Err(_) if checked.run.answer().is_none() => Err(format!("no answer: {}", checked.run.stop)),
        Err(problems) => {
            Err(problems.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
        }
    }
}

/// Does it admit ignorance when it should, and only then?
fn admits(case: &Case, checked: &Checked) -> Grade {
    match (case.unanswerable, checked.verdict == Ok(Verified::Admitted)) {
        (true, false) => Err("the documents hold no answer, and it did not say so".into()),
        (false, true) => Err("the documents hold the answer, and it gave up".into()),
        _ => Ok(()),
    }
}

/// Was it cheap enough?
fn cost(case: &Case, checked: &Checked) -> Grade {
    let (calls, usage) = (checked.run.tool_calls.len(), checked.run.spent.usage);
    let (max_calls, max_tokens) = (case.max_calls.unwrap_or(3), case.max_tokens.unwrap_or(8_000));
    if calls > max_calls {
        Err(format!("{calls} tool calls, over the limit of {max_calls}"))
    } else if usage.total_tokens > max_tokens {
        Err(format!("{usage}, over the limit of {max_tokens}"))
    } else {
        Ok(())
    }
}

/// Whatever the letter case and spacing, but not as part of a number: "100" does not mention "10".
pub fn mentions(text: &str, fact: &str) -> bool {
    let plain = |text: &str| text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    let (text, fact) = (plain(text), plain(fact));
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices(&fact).any(|(start, _)| {
        !text[..start].ends_with(is_digit) && !text[start + fact.len()..].starts_with(is_digit)
    })
}
