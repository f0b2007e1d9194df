//! Colour is for a terminal that wants it.

use std::io::{Read, Write};

use synsema_test_support::{Folder, Result, status_of};

use crate::pseudo_terminal;

/// One for each way in which colour is written: help, wrong usage, findings, a program that does
/// not load, a manifest that cannot be made, and a review.
const COMMANDS: [&[&str]; 6] = [
    &["--help"],
    &["--no-such-flag"],
    &["check", "broken.syn"],
    &["run", "broken.syn"],
    &["manifest", "broken.syn"],
    &["tools", "approve"],
];

const ESCAPE: char = '\x1b';

fn project(term: &str, no_color: &str) -> Result<Folder> {
    let mut folder = Folder::new()?;
    folder.write("broken.syn", "let be\n")?;
    folder.run(&["tools", "new", "greet"])?;
    folder.set_variable("TERM", term);
    folder.set_variable("NO_COLOR", no_color);
    Ok(folder)
}

/// All that a command shows on a terminal, where any question is answered no.
fn screen(folder: &Folder, command: &[&str]) -> Result<String> {
    let (mut child, mut terminal) = pseudo_terminal::start(folder.command(command)?)?;
    let mut screen = Vec::new();
    let mut byte = [0];
    while terminal.read_exact(&mut byte).is_ok() {
        screen.extend(byte);
        if screen.ends_with(b"[y/N] ") {
            terminal.write_all(b"n\n")?;
        }
    }
    status_of(&mut child)?;
    Ok(String::from_utf8(screen)?)
}

#[test]
fn a_terminal_gets_colour_unless_it_is_dumb_or_no_color_is_set() -> Result {
    for (term, no_color, is_coloured) in
        [("xterm", "", true), ("xterm", "1", false), ("xterm", "0", false), ("dumb", "", false)]
    {
        let folder = project(term, no_color)?;
        for command in COMMANDS {
            let screen = screen(&folder, command)?;
            assert_eq!(screen.contains(ESCAPE), is_coloured, "{term} {no_color:?}\n{screen}");
        }
    }
    Ok(())
}

#[test]
fn a_file_gets_no_colour() -> Result {
    let folder = project("xterm", "")?;
    for command in COMMANDS {
        let output = folder.run(command)?;
        let written = output.stdout + &output.stderr;
        assert!(!written.is_empty() && !written.contains(ESCAPE), "{command:?}\n{written}");
    }
    Ok(())
}
