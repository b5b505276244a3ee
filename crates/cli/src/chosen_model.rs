//! Lets the service flags see two of the model's flags, which a program may not have.

use clap::{ArgMatches, Command, Error, FromArgMatches};

/// Whether `--local` or `--play` was given. It adds no flag itself.
#[derive(Debug)]
pub(crate) struct ChosenModel {
    pub is_local: bool,
    pub is_played: bool,
}

impl FromArgMatches for ChosenModel {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_given = |flag| matches!(matches.try_get_one(flag), Ok(Some(true)));
        Ok(Self { is_local: is_given("local"), is_played: is_given("play") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl clap::Args for ChosenModel {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
