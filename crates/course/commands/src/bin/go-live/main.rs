//! Prints the block for a `<!-- cost: NN -->` or `<!-- cost: all -->` marker. `cargo xtask sync`
//! runs this, so a lesson that fails on a free tier, or whose figures are stale, fails CI.

mod cost;
mod learner;
mod model;

use anyhow::{Context, Result, ensure};
use cost::Cost;
use testkit::Service;
use xtask::{files, lesson::Lesson};

/// The live commands of the lessons before this one ask no model.
const FIRST_WITH_A_KEY: u32 = 4;
const GEMINI_REQUESTS_A_DAY: u64 = 500;
const GROQ_TOKENS_A_DAY: u64 = 200_000;

fn main() -> Result<()> {
    match std::env::args().nth(1).context("give a lesson's number, or `all`")?.as_str() {
        "all" => whole_course(),
        lesson => one_lesson(&lesson.parse()?),
    }
}

fn one_lesson(lesson: &Lesson) -> Result<()> {
    let section = go_live_section(lesson)?;
    let commands = live_commands(lesson, &section)?;
    ensure!(!commands.is_empty(), "lesson {} has no live command to measure", lesson.number);
    let mut most = Cost::default();
    for service in Service::ALL {
        most = most.max(learner::follow(lesson, &commands, service)?.into());
    }
    // A few tokens differ between machines, as in a compiler's messages.
    println!("{}", Cost::stated_in(&section).filter(|it| it.is_near(most)).unwrap_or(most));
    Ok(())
}

/// Adds up what the lessons state, which their own markers have checked.
fn whole_course() -> Result<()> {
    let mut total = Cost::default();
    println!("Lesson  Requests   Tokens");
    for lesson in Lesson::all()? {
        let (section, number) = (go_live_section(&lesson)?, lesson.number);
        if number >= FIRST_WITH_A_KEY && !live_commands(&lesson, &section)?.is_empty() {
            let missing = || {
                format!(
                    "put `<!-- cost: {number:02} -->` and a block under lesson {number}'s \"Go live\""
                )
            };
            let cost = Cost::stated_in(&section).with_context(missing)?;
            println!("{}", cost.row(&number.to_string()));
            total = Cost {
                requests: total.requests + cost.requests,
                tokens: total.tokens + cost.tokens,
            };
        }
    }
    println!("{}", total.row("All"));
    ensure!(
        total.requests <= GEMINI_REQUESTS_A_DAY && total.tokens <= GROQ_TOKENS_A_DAY,
        "the course no longer fits in a free day. {total} Make a lesson's commands smaller"
    );
    Ok(())
}

fn go_live_section(lesson: &Lesson) -> Result<String> {
    let readme = files::read(&lesson.readme())?;
    let rest = readme.split_once("\n## Go live\n").unwrap_or_default().1;
    Ok(rest.split("\n## ").next().unwrap_or_default().into())
}

/// The arguments of each of the lesson's commands that asks a live model.
fn live_commands(lesson: &Lesson, section: &str) -> Result<Vec<Vec<String>>> {
    let (start, mut commands) = (format!("cargo xtask run {} -- ", lesson.number), Vec::new());
    for line in section.replace("\\\n", "").lines().filter_map(|it| it.strip_prefix(&start)) {
        let args = shlex::split(line).with_context(|| format!("a quote is not closed: {line}"))?;
        let has = |flag: &str| args.iter().any(|arg| arg == flag);
        if has("--live") && !has("--play") {
            commands.push(args);
        }
    }
    Ok(commands)
}
