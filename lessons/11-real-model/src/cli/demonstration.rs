//! One prompt as the model reads it, the plain agent's runs, and what each change did.

use agent_cli::{heading, say};
use agent_eval::compare;
use clap::ValueEnum;

use crate::{flags::Flags, measure, show, steps::Step};

pub async fn run(flags: &Flags) -> anyhow::Result<()> {
    heading("What the model reads");
    say!("{}\n", include_str!("../../recordings/prompt.txt"));
    heading("What it writes");
    say!("{}\n", include_str!("../../recordings/reply.txt"));

    heading(Step::Plain.title());
    let mut before = measure(flags, Step::Plain, true).await?;
    show::report(&before, false)?;
    for &step in &Step::value_variants()[1..] {
        let after = measure(flags, step, false).await?;
        say!();
        heading(step.title());
        say!("{}", compare(&before, &after));
        show::report(&after, false)?;
        before = after;
    }
    Ok(())
}
