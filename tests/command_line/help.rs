//! `--help` and `completions`: how a person finds the commands.

use synsema_test_support::{Folder, Result, repository_text};
use synsema_toolbox::WORKER_COMMAND;

fn listed_commands(help: &str) -> impl Iterator<Item = &str> {
    help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty())
}

/// Each command that `--help` leads to from `command`, with its help.
fn helps(folder: &Folder, command: &str) -> Result<Vec<(String, String)>> {
    let help = folder.shell(&format!("{command} --help"))?.stdout;
    let names = listed_commands(&help).filter_map(|line| line.split_whitespace().next());
    let mut all = vec![(command.to_owned(), help.clone())];
    for name in names.filter(|&name| name != "help") {
        all.extend(helps(folder, &format!("{command} {name}"))?);
    }
    Ok(all)
}

#[test]
fn the_help_of_every_command_has_an_example_of_it() -> Result {
    let all = helps(&Folder::new()?, "synsema")?;
    assert!(all.iter().any(|(command, _)| command == "synsema tools call"));
    for (command, help) in all {
        let has = |heading| help.contains(&format!("\n{heading}:\n  {command}"));
        assert!(has("Example") || has("Examples"), "{command}\n{help}");
    }
    Ok(())
}

#[test]
fn the_manual_lists_every_command() -> Result {
    let page = repository_text("docs/cli.md")?;
    let table = page.split("\n## ").next().unwrap_or_default();
    for (command, _) in helps(&Folder::new()?, "synsema")? {
        let short = command.trim_start_matches("synsema ");
        assert!(table.contains(&command) || table.contains(&format!("`{short}`")), "{command}");
    }
    Ok(())
}

#[test]
fn every_command_is_listed_with_a_summary() -> Result {
    for (command, help) in helps(&Folder::new()?, "synsema")? {
        for line in listed_commands(&help) {
            assert!(line.trim().contains(' '), "{command}: {line}");
        }
    }
    Ok(())
}

#[test]
fn each_shell_is_told_of_commands_and_flags_but_not_of_the_worker() -> Result {
    let folder = Folder::new()?;
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = folder.run(&["completions", shell])?.stdout;
        assert!(script.contains("approve") && script.contains("cap-set"), "{shell}");
        assert!(!script.contains(WORKER_COMMAND), "{shell}");
    }
    Ok(())
}

#[test]
fn an_unknown_shell_is_answered_with_the_known_ones() -> Result {
    let output = Folder::new()?.run(&["completions", "csh"])?;
    assert_eq!((output.status, &*output.stdout), (2, ""));
    assert!(output.stderr.contains("bash, elvish, fish, powershell, zsh"), "{output:?}");
    Ok(())
}
