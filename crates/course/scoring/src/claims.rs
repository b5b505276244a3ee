//! `claims`: the judge's mistakes on claims whose truth is known.

use std::path::PathBuf;

use agent_cli::{Flags, output_is_closed, say, usage};
use agent_eval::claims::{Labelled, Scores};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Claims in the form of fixtures/claims.json, which is the default, or WiCE's JSON Lines
    file: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

pub async fn run(Args { file, flags }: Args) -> Result<()> {
    let claims = file.map_or_else(|| Labelled::parse_all(fixtures::CLAIMS), Labelled::load_all)?;
    if flags.is_built_in() {
        return Err(usage("claims measures a real judge. Add --local or --live."));
    }
    let judge = agent_cli_answers::judge(&flags)?;

    let mut scores = Scores::default();
    for claim in claims.into_iter().take_while(|_| !output_is_closed()) {
        let judged = claim.put_to(&judge).await?;
        if !flags.json && judged.passed() != judged.supported {
            let mistake = if judged.passed() { "Passed, but false" } else { "Failed, but true " };
            say!("{mistake}: {:?}", judged.text);
        }
        scores.0.push(judged);
    }
    match flags.json {
        true => say!("{:#}", scores.to_json()),
        false => say!("\n{scores}"),
    }
    Ok(())
}
