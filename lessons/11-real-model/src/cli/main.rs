//! Lesson 11's command line, around the program in `../main.rs`.

mod demonstration;
mod flags;
#[allow(dead_code, reason = "its `main` is for your own project")]
#[path = "../main.rs"]
mod program;
mod show;
mod steps;

use std::{process::ExitCode, sync::Arc};

use agent_citations::Checked;
use agent_eval::{Graders, Report};

use crate::{flags::Flags, steps::Step};

/// Runs the cases through the agent of one step, and grades them as lesson 6 does.
async fn measure(flags: &Flags, step: Step, shows_runs: bool) -> anyhow::Result<Report> {
    let pages = Arc::new(flags.store.open_samples(&flags.model).await?);
    let (model, judge) = agent_cli_answers::model_and_judge(&flags.model, step.recording())?;
    let agent = program::agent(&program::recipe(step as usize), model, judge.clone(), pages)
        .with_budget(flags.model.budget())
        .with_observer(flags.model.observer());

    let mut report = Report::default();
    for case in &flags.cases()? {
        let checked = Checked::from(case.put_to(&agent).await?);
        let graded = Graders::cited().grade_with(&judge, case, &checked).await?;
        if shows_runs {
            show::run(case, &checked, &graded);
        }
        report.add(case, graded);
    }
    Ok(report)
}

async fn run(flags: Flags) -> anyhow::Result<()> {
    if flags.is_demonstration() {
        return demonstration::run(&flags).await;
    }
    let report = measure(&flags, flags.step.unwrap_or(Step::Plain), !flags.model.json).await?;
    show::report(&report, flags.model.json)
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
