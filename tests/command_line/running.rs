//! `synsema run` and `synsema test`

use insta::assert_snapshot;
use synsema_test_support::{Folder, Result};

use crate::session;

#[test]
fn a_load_error_is_one_line_without_the_source() -> Result {
    assert_snapshot!(session("run main.syn", &[("main.syn", "print(1)\nrequire nett")])?, @r"
    Parse error: main.syn:2:9: unknown capability `nett`; did you mean `net`?
    (status 1)
    ");
    Ok(())
}

#[test]
fn an_error_cannot_forge_a_second_line() -> Result {
    assert_snapshot!(session("run main.syn", &[("main.syn", r#"raise "no\nstock""#)])?, @r"
    Runtime error: main.syn:1:1: no\nstock
    (status 1)
    ");
    Ok(())
}

#[test]
fn json_is_printed_even_for_a_file_that_cannot_be_read() -> Result {
    assert_snapshot!(session("run --format json gone.syn", &[])?, @r#"
    {"ok":false,"output":[],"errors":["error: cannot read gone.syn: No such file or directory (os error 2)"],"audit":[],"exit":1,"llm_tokens":0,"steps":0}
    (status 1)
    "#);
    Ok(())
}

#[test]
fn wrong_usage_leaves_the_audit_file_alone() -> Result {
    let folder = Folder::new()?;
    folder.write("main.syn", "")?;
    folder.write("audit.log", "kept")?;
    let run = |list| folder.run(&["run", "--audit", "audit.log", "--cap-set", list, "main.syn"]);
    assert_eq!((run("disk")?.status, folder.read("audit.log")?), (2, "kept".to_owned()));
    assert_eq!(run("stdout")?.status, 0);
    assert!(folder.read("audit.log")?.contains("summary"));
    Ok(())
}

#[test]
fn a_module_may_be_a_link_that_stays_in_the_project() -> Result {
    let folder = Folder::new()?;
    folder.write("lib/real.syn", "print(\"loaded\")")?;
    folder.link("alias.syn", "lib/real.syn")?;
    folder.write("main.syn", "use \"alias.syn\" as a\nuse \"lib/real.syn\" as b")?;
    assert_eq!(folder.run(&["run", "main.syn"])?.stdout, "loaded\n");
    Ok(())
}

#[test]
fn a_glob_of_test_files_has_one_summary() -> Result {
    let files = [
        ("a.syn", "test \"adds\"\n    assert(true)\ntest \"refunds\"\n    raise \"too late\"\n"),
        ("b.syn", "require nett"),
        ("c.syn", "raise \"no oven\""),
    ];
    assert_snapshot!(session("test *.syn", &files)?, @r"
    a.syn:
      ✓ adds
      ✗ refunds: too late (a.syn:4)
    b.syn:
      ✗ <parse>: b.syn:1:9: unknown capability `nett`; did you mean `net`?
    c.syn:
      ✗ <setup>: no oven (c.syn:1)
    1 passed, 3 failed (4 total)
    (status 1)
    ");
    Ok(())
}

#[test]
fn a_tilde_that_no_shell_expanded_is_named_and_makes_no_folder() -> Result {
    let program = "require spend(\"EUR\")\nspend(1, \"EUR\", \"rye\")";
    for (variable, path) in [("SYNSEMA_AUDIT_DIR", "audit"), ("SYNSEMA_ENV_FILE", "shop.env")] {
        let mut folder = Folder::holding(&[("main.syn", program), ("shop.env", "")])?;
        folder.set_variable(variable, &format!("~/{path}"));
        let stderr = folder.run(&["run", "main.syn"])?.stderr;
        assert!(stderr.contains("no shell expanded the `~`"), "{stderr}");
        assert!(!folder.has("~"));

        folder.set_variable(variable, path);
        assert_eq!(folder.run(&["run", "main.syn"])?.stderr, "");
    }
    Ok(())
}
