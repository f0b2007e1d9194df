//! What people and scripts see of each command.

mod approval;
mod artifacts;
mod authoring;
mod budgets;
mod check;
mod check_flags;
mod code;
mod colour;
mod commands;
mod confinement;
mod editor;
mod formats;
mod formatting;
mod help;
mod https;
mod line_ends;
mod messages;
mod notes;
mod pseudo_terminal;
mod running;
mod searching;
mod starved;

use synsema_test_support::{Folder, Result};

/// Both streams and the status of a command, run in a folder that holds these files.
fn session(command: &str, files: &[(&str, &str)]) -> Result<String> {
    let folder = Folder::holding(files)?;
    let output = folder.run(&command.split(' ').collect::<Vec<_>>())?;
    let lines = output.stdout.lines().chain(output.stderr.lines());
    let shown: String = lines.flat_map(|line| [line.trim_end(), "\n"]).collect();
    Ok(format!("{shown}(status {})", output.status))
}

#[test]
fn the_version_is_ours_and_then_the_languages() -> Result {
    let ours = env!("CARGO_PKG_VERSION");
    for command in ["version", "--version", "-V"] {
        let expected = format!("Synsema v{ours}\nlanguage version 0.6.64\n(status 0)");
        assert_eq!(session(command, &[])?, expected);
    }
    Ok(())
}
