//! Lesson 6: run an agent on some cases, grade each run, and compare two reports.

mod args;

use std::{path::Path, process::ExitCode, sync::Arc};

use agent_citations::Checked;
use agent_cli::{heading, note, output_is_closed, say};
use agent_eval::{Graders, Report, ReportFile, Table};
use agent_loop::Agent;
use anyhow::{Result, ensure};
use args::{Args, Command};

async fn run(mut args: Args) -> Result<()> {
    match args.command.take() {
        Some(Command::Compare { before, after }) => return compare(&before, &after),
        Some(Command::Score(part)) => return part.run().await,
        None => {}
    }
    let (flags, recipe) = (&args.flags, args.recipe()?);
    let library = Arc::new(args.library().await?);
    let tools = recipe.evidence(library.clone()).tools();
    if args.tools.given() {
        return args.tools.run(tools).await;
    }
    let cases = args.cases()?;
    scoring::note_missing_pages(&cases, &library).await?;
    let mut file = args.save.as_ref().map(ReportFile::new).transpose()?;

    // The agent under test is lesson 5's.
    let (model, judge) = agent_cli_answers::model_and_judge(flags, &args.script()?)?;
    let agent = Agent::new(model, &recipe.instructions, tools);
    let agent = flags.apply(recipe.with_check(agent, judge.clone()));

    let graders = Graders::cited();
    let mut table = Table::new(graders.names(), &cases, args.runs.into()).with_json(flags.json);
    let mut report = Report::default();
    report.scripted = flags.is_scripted()?;
    if report.scripted && !flags.json {
        heading("Scripted runs: this shows the graders, and measures no model");
    }

    let outcome = async {
        for case in cases.iter().take_while(|_| !output_is_closed()) {
            for _ in 0..args.runs {
                let checked = Checked::from(case.put_to(&agent).await?);
                report.add(case, graders.grade_with(&judge, case, &checked).await?);
                if let Some(file) = &mut file {
                    file.save(&report)?;
                }
            }
            say!("{}", table.new_rows(&report));
        }
        anyhow::Ok(())
    };
    // The totals so far are worth having, even if the model's service has failed.
    let outcome = outcome.await;
    if let Some(totals) = table.end(&report) {
        say!("{totals}");
    }
    outcome?;

    let is_whole = report.rows.len() == cases.len();
    if is_whole && args.question.is_none() {
        flags.finish()?;
    }
    ensure!(
        is_whole || args.min_pass == 0.0,
        "the output was closed before the last case, so --min-pass is not met. Read all of it."
    );
    ensure!(
        report.share() >= args.min_pass,
        "fewer runs passed than --min-pass asks. See a failure with --trace and its id."
    );
    Ok(())
}

fn compare(before: &Path, after: &Path) -> Result<()> {
    let (before, after) = (ReportFile::load(before)?, ReportFile::load(after)?);
    if before.scripted || after.scripted {
        note!("A report of scripted runs measures no model.");
    }
    say!("Before: {} of {} runs passed", before.passed(), before.runs());
    say!("After: {} of {} runs passed\n", after.passed(), after.runs());
    say!("{}", agent_eval::compare(&before, &after));
    Ok(())
}

fn main() -> ExitCode {
    agent_cli::main(run)
}
