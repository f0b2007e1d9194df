//! `synsema check`

use insta::assert_snapshot;
use synsema_test_support::{Folder, Result};

use crate::session;

const PING: &str = "intent: \"Pings.\"\ntask ping()\n    require net\nping()\n";

fn check(source: &str) -> Result<String> {
    session("check main.syn", &[("main.syn", source)])
}

#[test]
fn a_require_in_a_task_grants_nothing() -> Result {
    assert_snapshot!(check(PING)?, @r#"
    [hidden-require] Error: `net` is not granted here
       ╭─[ main.syn:3:5 ]
       │
     1 │ intent: "Pings."
       │ ────────┬───────
       │         ╰───────── the ceiling is fixed here
       │
     3 │     require net
       │     ─────┬─────
       │          ╰─────── this line grants nothing
       │
       │ Help: delete it, or move it to the header of `main.syn` for review
    ───╯

    Checked 1 file: 1 error, 0 warnings
    (status 1)
    "#);
    Ok(())
}

#[test]
fn a_byte_order_mark_and_crlf_change_no_drawing() -> Result {
    assert_eq!(check(&format!("\u{feff}{}", PING.replace('\n', "\r\n")))?, check(PING)?);
    Ok(())
}

#[test]
fn a_require_in_a_module_points_at_its_importers_header() -> Result {
    let files = [
        ("main.syn", "use \"./lib/dice.syn\" as dice\ndice.roll()\n"),
        ("lib/dice.syn", "export task roll()\n    require random\n"),
    ];
    assert_snapshot!(session("check", &files)?, @r#"
    [hidden-require] Error: `random` is not granted by `main.syn`
       ╭─[ lib/dice.syn:2:5 ]
       │
     2 │     require random
       │     ───────┬──────
       │            ╰──────── this line grants nothing
       │
       ├─[ main.syn:1:1 ]
       │
     1 │ use "./lib/dice.syn" as dice
       │ ──────────────┬─────────────
       │               ╰─────────────── the ceiling is fixed here
       │
       │ Help: delete it, or move it to the header of `main.syn` for review
    ───╯

    Checked 2 files: 1 error, 0 warnings
    (status 1)
    "#);
    Ok(())
}

#[test]
fn terminal_controls_in_the_source_are_shown_escaped() -> Result {
    let source = "require secret(\"\u{1b}[2J\") for net(\"*\") -- \u{202e}año\n";
    assert_snapshot!(session("check --allow deceptive-text", &[("main.syn", source)])?, @r#"
    [syntax] Error: a secret cannot be bound to `*`: name a host, or a domain as in `*.shop.example`
       ╭─[ main.syn:1:1 ]
       │
     1 │ require secret("\u{1b}[2J") for net("*") -- \u{202e}año
       │ ────────────────────┬───────────────────
       │                     ╰───────────────────── here
    ───╯

    Checked 1 file: 1 error, 0 warnings
    (status 1)
    "#);
    Ok(())
}

#[test]
fn a_huge_line_is_cut_and_keeps_its_column() -> Result {
    let padding = "é".repeat(100_000);
    let shown = check(&format!("require net(\"{padding}\" + read_line() + \"{padding}\")\n"))?;
    assert!(shown.contains("main.syn:1:100018 "), "{shown}");
    assert!(shown.chars().count() < 1000, "{shown}");
    Ok(())
}

#[test]
fn a_search_enters_lampson_and_skips_what_git_ignores() -> Result {
    let files = [
        (".gitignore", "out/\n"),
        ("out/a.syn", "require nett"),
        (".cache/b.syn", "require nett"),
        (".lampson/tools/_c.syn", "require nett"),
    ];
    assert_snapshot!(session("check --format short", &files)?, @r"
    .lampson/tools/_c.syn:1:9: error[unknown-capability]: unknown capability `nett`; did you mean `net`?
    (status 1)
    ");
    Ok(())
}

#[test]
fn a_folder_with_no_source_is_wrong_usage() -> Result {
    assert_snapshot!(session("check", &[])?, @r"
    error: found no `.syn` file to check
    (status 2)
    ");
    Ok(())
}

#[test]
fn deep_source_is_checked_or_refused_without_a_crash() -> Result {
    let brackets = |depth| format!("print({}1{})", "[".repeat(depth), "]".repeat(depth));
    let blocks = |depth| {
        let opening: String = (0..depth).map(|level| " ".repeat(level) + "when args()\n").collect();
        format!("{opening}{}print(1)", " ".repeat(depth))
    };
    let folder = Folder::new()?;
    for (depth, status) in [(1_000, 0), (1_100, 1)] {
        for source in [brackets(depth), blocks(depth)] {
            folder.write("main.syn", source)?;
            let output = folder.run(&["check", "main.syn"])?;
            assert_eq!(output.status, status, "{output:#?}");
            assert_eq!(output.stdout.contains("nests deeper"), status == 1, "{output:#?}");
        }
    }
    Ok(())
}
