//! The kernel's wall takes nothing from a program that the gate allows.

use synsema_test_support::{Folder, Result};

/// What a program prints in a folder with `store/menu.txt`, and a link `data` to `store`.
fn printed(program: &str) -> Result<String> {
    let folder = Folder::new()?;
    folder.write("store/menu.txt", "bread")?;
    folder.link("data", "store")?;
    folder.link("later", "store/later")?;
    folder.write("main.syn", program)?;
    let output = folder.run(&["run", "main.syn"])?;
    Ok(output.stdout + &output.stderr)
}

/// What a program reads back after it has done `first` and then written to `path`.
fn read_back(scope: &str, first: &str, path: &str) -> Result<String> {
    printed(&format!(
        "require file({scope:?})\n{first}\nwrite_file({path:?}, \"rye\")\nprint(read_file({path:?}))"
    ))
}

#[test]
fn a_scope_may_name_what_does_not_exist_yet() -> Result {
    assert_eq!(read_back("out/2026/*.txt", "", "out/2026/a.txt")?, "rye\n");
    assert_eq!(read_back("later/*", "", "later/a.txt")?, "rye\n");
    Ok(())
}

#[test]
fn a_scope_may_start_with_a_link() -> Result {
    assert_eq!(read_back("data/*", "", "data/menu.txt")?, "rye\n");
    Ok(())
}

#[test]
fn what_a_scope_names_may_be_replaced() -> Result {
    assert_eq!(read_back("store/menu.txt", "", "store/menu.txt")?, "rye\n");
    assert_eq!(read_back("data/**", "delete_file(\"data\")", "data/a.txt")?, "rye\n");
    for remover in ["delete_dir", "let remove be delete_dir\nremove"] {
        let first = format!("{remover}(\"store\", {{\"recursive\": true}})");
        assert_eq!(read_back("store/**", &first, "store/a.txt")?, "rye\n");
    }
    Ok(())
}

#[test]
fn the_audit_stream_says_how_much_of_the_wall_stands() -> Result {
    let folder = Folder::new()?;
    for (program, is_confined) in [("", cfg!(target_os = "linux")), ("require exec", false)] {
        folder.write("main.syn", program)?;
        let stream = folder.run(&["run", "--audit", "json", "main.syn"])?.stderr;
        let says = |extent| stream.contains(&format!(r#""source":"kernel","reason":"{extent}""#));
        assert_eq!((says("full") || says("partial"), says("absent")), (is_confined, !is_confined));
    }
    Ok(())
}

#[test]
fn randomness_needs_no_file() -> Result {
    assert_eq!(printed("require random\nprint(length(random_bytes(5000)))")?, "5000\n");
    Ok(())
}

#[test]
fn a_run_without_the_wall_is_audited_and_keeps_its_ceiling() -> Result {
    let folder = Folder::holding(&[("main.syn", "read_file(\"main.syn\")")])?;
    let waiver = r#""source":"--no-kernel-wall","reason":"absent""#;
    let waived = folder.run(&["run", "--no-kernel-wall", "--audit", "json", "main.syn"])?.stderr;
    assert!(waived.contains(waiver) && waived.contains("Capability not granted"), "{waived}");
    assert!(!folder.run(&["run", "--audit", "json", "main.syn"])?.stderr.contains(waiver));
    Ok(())
}

#[test]
fn the_log_marks_each_call_that_ran_without_the_wall() -> Result {
    let tool = "intent: \"Greets.\"\nexport task greet()\n    give \"hello\"\n";
    let folder = Folder::holding(&[(".lampson/tools/greet.syn", tool)])?;
    folder.approve()?;
    assert_eq!(folder.run(&["tools", "call", "greet", "--no-kernel-wall"])?.stdout, "hello\n");
    assert_eq!(folder.run(&["tools", "call", "greet"])?.stdout, "hello\n");
    let log = folder.run(&["tools", "audit", "--json", "--event", "call"])?.stdout;
    let marked: Vec<_> = log.lines().map(|entry| entry.contains("no_kernel_wall")).collect();
    assert_eq!(marked, [true, false]);
    Ok(())
}
