//! On Windows, `npx` is the script `npx.cmd`, and `Command` looks only for `npx.exe`.

use std::{env, process::Command};

/// `command`, with the script's full path if its program is a script on the `PATH`.
pub(crate) fn find_script(command: Command) -> Command {
    let given = command.get_envs().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let path = given.map_or(env::var_os("PATH"), |(_, path)| path.map(Into::into));
    let found =
        which::which_in(command.get_program(), path, env::current_dir().unwrap_or_default());
    let is_script = |ending: &str| ["cmd", "bat"].iter().any(|it| ending.eq_ignore_ascii_case(it));
    let Some(script) =
        found.ok().filter(|it| it.extension().and_then(|it| it.to_str()).is_some_and(is_script))
    else {
        return command;
    };
    // A command's program cannot be changed. The standard library escapes a script's arguments.
    let mut script = Command::new(script);
    script.args(command.get_args());
    if let Some(folder) = command.get_current_dir() {
        script.current_dir(folder);
    }
    script
}
