//! What `--local` means for the rest of a lesson. None of this needs the model.

use agent_cli::Flags;
use clap::Parser;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    model: Flags,
}

#[test]
fn a_local_run_uses_no_script_and_reaches_no_service_even_when_recorded() {
    let tape = std::env::temp_dir().join(format!("local-flag-{}.json", std::process::id()));
    for record in [&[][..], &["--record", tape.to_str().unwrap()]] {
        let flags = Args::parse_from([&["lesson", "--local"], record].concat()).model;
        assert!(!flags.is_built_in());
        assert!(!flags.http().unwrap().is_live());
    }
    assert!(!tape.exists(), "only the model opens the recording");
}
