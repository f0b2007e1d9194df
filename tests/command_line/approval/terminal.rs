//! The question, as it is asked on a pseudo-terminal.

use std::io::{Read, Write};

use serde_json::Value;
use synsema_test_support::{Result, status_of};

use super::{HELLO, Shop, WIDE};
use crate::pseudo_terminal;

fn answer(shop: &Shop, meanwhile: impl FnOnce() -> Result, keys: &str) -> Result<i32> {
    Ok(ask(shop, meanwhile, keys)?.1)
}

/// Runs `tools approve`, does `meanwhile` once the question is open, and types `keys`. Gives the
/// screen up to the question, and the status.
pub(super) fn ask(
    shop: &Shop,
    meanwhile: impl FnOnce() -> Result,
    keys: &str,
) -> Result<(String, i32)> {
    converse(shop, &["tools", "approve"], meanwhile, keys)
}

pub(super) fn converse(
    shop: &Shop,
    command: &[&str],
    meanwhile: impl FnOnce() -> Result,
    keys: &str,
) -> Result<(String, i32)> {
    let (mut child, mut terminal) = pseudo_terminal::start(shop.folder.command(command)?)?;
    let mut screen = Vec::new();
    while !screen.ends_with(b"[y/N] ") {
        let mut byte = [0];
        terminal
            .read_exact(&mut byte)
            .map_err(|_| String::from_utf8_lossy(&screen).into_owned())?;
        screen.extend(byte);
    }
    meanwhile()?;
    terminal.write_all(keys.as_bytes())?;
    Ok((String::from_utf8(screen)?, status_of(&mut child)?))
}

#[test]
fn only_a_yes_and_enter_approves() -> Result {
    let shop = Shop::new()?;
    for keys in ["\n", "n\n", "yy\n", "\x04", "y\x04\x04"] {
        assert_eq!(answer(&shop, || Ok(()), keys)?, 1, "{keys:?}");
        shop.assert_stopped("the toolbox has no approval")?;
    }
    assert_eq!(answer(&shop, || Ok(()), "y\n")?, 0);
    shop.assert_runs()
}

#[test]
fn a_file_edited_while_the_question_is_open_is_not_approved() -> Result {
    let shop = Shop::new()?;
    answer(&shop, || shop.write("hello.syn", WIDE), "y\n")?;
    shop.assert_stopped("`hello.syn` is changed, and it can touch: net")?;
    shop.write("hello.syn", HELLO)?;
    shop.assert_runs()
}

#[test]
fn a_commit_and_an_undo_show_the_change_and_wait_for_a_yes() -> Result {
    let shop = Shop::new()?;
    let tool = "intent: \"Raises.\"\nrequire file.write(\"data/*\")\nexport task dearer()\n    \
        give write_file(\"data/price.txt\", \"4\")\n";
    shop.write("dearer.syn", tool)?;
    shop.approve("")?;
    let report: Value =
        serde_json::from_str(&shop.run("tools call dearer --preview --json")?.stdout)?;
    let plan = report.get("plan").and_then(Value::as_str).ok_or("no plan")?;
    let price = || shop.folder.read(".lampson/tools/data/price.txt");
    for (verb, old, new) in [("commit", "3", "4"), ("undo", "4", "3")] {
        let command = ["tools", verb, plan];
        let (screen, status) = converse(&shop, &command, || Ok(()), "n\n")?;
        assert!(screen.contains(&format!("- {old}")) && screen.contains(&format!("+ {new}")));
        assert_eq!((status, price()?), (4, old.into()));

        let edit = || shop.write("data/price.txt", "9");
        assert_eq!((converse(&shop, &command, edit, "y\n")?.1, price()?), (4, "9".into()));
        shop.write("data/price.txt", old)?;
        assert_eq!((converse(&shop, &command, || Ok(()), "y\n")?.1, price()?), (0, new.into()));
    }
    Ok(())
}
