//! The checks. A scripted lead hands in each plan, and the researchers are real agents on a
//! scripted model, which knows a part by its name.

use std::{
    fmt,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::Duration,
};

use agent_loop::{Agent, Backend, Message, Model, ModelError, Reply, Request, Run};
use agent_tools::Tool;
use serde_json::json;
use testkit::{expect_contains, expect_eq, expect_lacks};

/// A slow part takes longer than the others, and a broken one has no answer.
const PARTS: [&str; 8] =
    ["slow-part", "part-b", "part-c", "part-d", "part-e", "part-f", "part-g", "broken-part"];

#[derive(Default)]
struct Log {
    /// Makes the answers new in each test, so that they can only come from a researcher.
    salt: RandomState,
    tasks: Vec<String>,
    at_work: usize,
    most_at_work: usize,
}

impl Log {
    /// A good answer can have the word "Error" in it.
    fn answer(&self, task: usize) -> String {
        format!("The log says Error: {:08x}", self.salt.hash_one(task) as u32)
    }
}

struct Researchers(Arc<Mutex<Log>>);

#[async_trait::async_trait]
impl Backend for Researchers {
    async fn reply(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let Some(Message::User(task)) = request.messages.last() else { unreachable!() };
        let answer = {
            let mut log = self.0.lock().unwrap();
            log.tasks.push(task.clone());
            log.at_work += 1;
            log.most_at_work = log.most_at_work.max(log.at_work);
            log.answer(log.tasks.len() - 1)
        };
        let millis = if task.contains("slow-part") { 60 } else { 20 };
        tokio::time::sleep(Duration::from_millis(millis)).await;
        self.0.lock().unwrap().at_work -= 1;
        Ok(Reply::text(if task.contains("broken-part") { "" } else { &answer }))
    }
}

impl fmt::Display for Researchers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("scripted researchers")
    }
}

struct Outcome {
    lead: Run,
    /// What the lead read.
    result: String,
    log: Log,
}

impl Outcome {
    /// A later task may repeat this part beside its answer, so the first one is its own.
    fn place_of(&self, part: &str) -> usize {
        let place = self.log.tasks.iter().position(|task| task.contains(part));
        place.unwrap_or_else(|| panic!("no task holds {part:?}. The tasks: {:?}", self.log.tasks))
    }

    fn task(&self, part: &str) -> &str {
        &self.log.tasks[self.place_of(part)]
    }

    fn answer(&self, part: &str) -> String {
        self.log.answer(self.place_of(part))
    }
}

async fn carry_out(stages: &[&[&str]]) -> Outcome {
    let log = Arc::new(Mutex::new(Log::default()));
    let researcher = Agent::new(Model::from_backend(Researchers(log.clone())), "Research.", []);
    let researcher = researcher.into_tool("researcher", "Answer one question.");
    let tool = Tool::contextual("research", "Carry out a plan.", move |plan, context| {
        super::carry_out(plan, researcher.clone(), context)
    });
    let plan = json!({"stages": stages});
    let model = Model::from_fn(move |request| match request.messages.last() {
        Some(Message::User(_)) => Ok(Reply::call("research", &plan)),
        _ => Ok(Reply::text("Done.")),
    });
    let lead = Agent::new(model, "Lead.", [tool]).run("Find out.").await.unwrap();
    let result = lead.tool_calls[0].text();
    assert!(!result.contains("the tool crashed"), "carry_out panicked on the plan {stages:?}");
    Outcome { lead, result, log: std::mem::take(&mut log.lock().unwrap()) }
}

#[tokio::test]
async fn rule_1_the_result_has_each_part_and_its_answer_in_order() {
    // A tool contains a panic, so a `todo!()` is looked for outside one first.
    let idle = Agent::new(Model::from_fn(|_| Ok(Reply::text("Yes."))), "", []).into_tool("r", "R.");
    let plan = serde_json::from_value(json!({"stages": [["part-b"]]})).unwrap();
    super::carry_out(plan, idle, Default::default()).await.expect("a plan of one part is refused");

    let stages: [&[&str]; 2] = [&["slow-part", "part-c"], &["part-b"]];
    let outcome = carry_out(&stages).await;
    expect_eq("tasks for three parts", 3, outcome.log.tasks.len());
    let mut rest = outcome.result.as_str();
    for text in stages.concat().into_iter().flat_map(|part| [part.into(), outcome.answer(part)]) {
        let Some((_, after)) = rest.split_once(&text) else {
            panic!("{text:?} is missing or out of order in the result:\n{}", outcome.result)
        };
        rest = after;
    }
}

#[tokio::test]
async fn rule_2_the_parts_of_a_stage_are_worked_on_at_once() {
    for (stages, most) in [([&PARTS[..3], &PARTS[3..4]], 3), ([&PARTS[..1], &PARTS[1..6]], 5)] {
        let at_once = carry_out(&stages).await.log.most_at_work;
        expect_eq(&format!("the most researchers at work at once, for {stages:?}"), most, at_once);
    }
}

#[tokio::test]
async fn rule_3_a_task_holds_its_part_and_the_earlier_answers() {
    let stages = [&PARTS[..2], &PARTS[2..4], &PARTS[4..5]];
    let outcome = carry_out(&stages).await;
    for (index, stage) in stages.iter().enumerate() {
        for part in *stage {
            let (what, task) = (format!("the task for {part}"), outcome.task(part));
            for earlier in stages[..index].concat() {
                expect_contains(&what, &outcome.answer(earlier), task);
            }
            for other in stages[index..].concat().iter().filter(|other| *other != part) {
                expect_lacks(&what, other, task);
            }
        }
    }
}

#[tokio::test]
async fn rule_4_the_researchers_spend_from_the_leads_budget() {
    let steps = carry_out(&[&PARTS[..2], &PARTS[2..4]]).await.lead.spent.steps;
    expect_eq("steps on the lead's budget: two of its own, and one for each of 4 parts", 6, steps);
}

#[tokio::test]
async fn rule_5_a_failure_stops_later_stages_and_loses_no_answer() {
    let outcome = carry_out(&[&["part-b"], &["broken-part", "slow-part"], &["part-c"]]).await;
    expect_eq("tasks started, when the second stage of three fails", 3, outcome.log.tasks.len());
    let (first, beside) = (outcome.answer("part-b"), outcome.answer("slow-part"));
    for text in [&first, &beside, "broken-part", "the model's reply was empty"] {
        expect_contains("the result", text, &outcome.result);
    }
}

#[tokio::test]
async fn rule_6_a_plan_that_is_empty_or_too_large_starts_no_one() {
    let plans: [&[&[&str]]; 4] = [&[], &[&[]], &[&PARTS[..7]], &[&PARTS[..3], &PARTS[3..7]]];
    for stages in plans {
        let outcome = carry_out(stages).await;
        expect_eq(&format!("tasks started for {stages:?}"), 0, outcome.log.tasks.len());
        let result = &outcome.lead.tool_calls[0].result;
        assert!(result.is_err(), "the result for {stages:?} should be an Err, not {result:?}");
    }
    let largest = carry_out(&[&PARTS[..3], &PARTS[3..6]]).await;
    expect_eq("tasks started for a plan of six parts", 6, largest.log.tasks.len());
}

#[tokio::test]
async fn at_work() {
    let outcome = carry_out(&[&["Which product sells best?"], &["Who supplies it?"]]).await;
    print!("{}", agent_cli::transcript(&outcome.lead.messages));
    let (first, second) = (outcome.answer("sells best"), outcome.task("Who supplies it?"));
    println!("\nThe second researcher was given:\n{second}");
    expect_contains("the second task", &first, second);
}
