//! What a person sees before the question.

use std::fs;

use insta::assert_snapshot;
use synsema_test_support::Result;

use super::terminal::ask;
use super::{BROKEN, HELLO, PRICE, Shop, WIDE};

/// The screen, without what differs from run to run.
fn review(shop: &Shop) -> Result<String> {
    let (screen, _) = ask(shop, || Ok(()), "n\n")?;
    let screen = screen.replace(&*shop.folder.path().to_string_lossy(), "PROJECT");
    Ok(screen.replace(&shop.field("/digest")?, "DIGEST").replace("\r\n", "\n"))
}

#[test]
fn the_first_review_lists_every_grant_and_every_line() -> Result {
    assert_snapshot!(review(&Shop::new()?)?);
    Ok(())
}

#[test]
fn what_widened_is_first_and_last() -> Result {
    let shop = Shop::approved()?;
    shop.write("price.syn", PRICE.replace("data/*", "data/price.txt"))?;
    let header =
        "require net\nrequire exec(\"git\")\nrequire secret(\"KEY\") for net(\"a.example\")";
    let steered = WIDE.replace("hello()", "hello(url)").replace("\"https://a.example\"", "url");
    shop.write("hello.syn", steered.replace("require net", header))?;
    assert_snapshot!(review(&shop)?);
    Ok(())
}

#[test]
fn a_policy_is_explained_and_what_it_widens_comes_first() -> Result {
    let shop = Shop::new()?;
    let careful = "[callers.support]\ntools = ['price']\ngrants = []\nmask = ['card', 'phone']\n";
    shop.write("policy.toml", careful)?;
    assert!(review(&shop)?.contains("!!   caller support gains the tool price"));
    assert_eq!(shop.approve("")?.status, 0);

    let bold = "[callers.support]\nusers = ['c-*']\ntools = ['hello', 'price']\n\
        grants = ['file=data/*']\nmask = ['phone']\nmode = 'yolo'\nunattended = ['price']\n\
        [callers.\"guest\\u001b[2J\"]\n";
    shop.write("policy.toml", bold)?;
    assert_snapshot!(review(&shop)?);

    fs::remove_file(shop.path("policy.toml"))?;
    assert!(review(&shop)?.contains("!!   the policy is removed"));
    Ok(())
}

#[test]
fn a_changed_module_changes_its_tool_and_widens_nothing() -> Result {
    let shop = Shop::approved()?;
    shop.write("lib/tax.syn", "export let RATE be 9\n")?;
    shop.write("README.md", "\u{feff}Be kind.\r\n")?;
    fs::remove_file(shop.path("hello.syn"))?;
    assert_snapshot!(review(&shop)?);
    Ok(())
}

#[test]
fn no_source_can_hide_text_or_forge_a_line() -> Result {
    let shop = Shop::approved()?;
    let padded = format!("Be kind.{}No tool can touch more than before.\n", " ".repeat(64));
    let hidden = "\x1b[2J\rgone\u{202e} \u{200d}\u{fe01}\u{e0041} camión";
    shop.write("README.md", [padded.as_bytes(), hidden.as_bytes(), b"\xff"].concat())?;
    shop.write("_a\nApprove?.syn", "")?;
    shop.write("hello.syn", WIDE.replace("require net", "require net(\"\u{430}.example\")"))?;
    assert_snapshot!(review(&shop)?);
    Ok(())
}

#[test]
fn a_long_grant_is_shown_whole() -> Result {
    let shop = Shop::approved()?;
    let host = format!("{}example", "shop.".repeat(30));
    let tool = WIDE.replace("require net", "require net(\"a.example\")");
    shop.write("hello.syn", tool.replace("a.example", &host))?;
    assert!(review(&shop)?.contains(&format!("it can touch: net({host})\n")));
    Ok(())
}

#[test]
fn mending_a_broken_tool_widens_from_nothing() -> Result {
    let shop = Shop::new()?;
    shop.write("oops.syn", BROKEN)?;
    shop.approve("")?;
    shop.write("hello.syn", HELLO.replace("Greets", "Waves"))?;
    let screen = review(&shop)?;
    assert!(screen.contains("Broken: oops") && !screen.contains("WIDENED"), "{screen}");
    shop.write("oops.syn", BROKEN.replace("missing", "now()"))?;
    assert!(review(&shop)?.contains("!!   oops gains time\n"));
    Ok(())
}

#[test]
fn colour_marks_the_widening() -> Result {
    let mut shop = Shop::new()?;
    shop.folder.set_variable("NO_COLOR", "");
    assert!(review(&shop)?.contains("\x1b[91m!! WIDENED"));
    Ok(())
}

#[test]
fn code_after_a_lone_carriage_return_has_a_line_of_its_own() -> Result {
    let shop = Shop::approved()?;
    shop.write("_extra.syn", "-- harmless\rexport let RATE be 9\r")?;
    let shown = review(&shop)?;
    assert!(shown.contains("1 + -- harmless\n    2 + export let RATE be 9\n"), "{shown}");
    Ok(())
}

#[test]
fn the_rules_for_a_tool_are_explained_and_only_looser_ones_widen() -> Result {
    let shop = Shop::approved()?;
    // The screen's lines are wrapped, so only its words are compared.
    let review_of = |rules: &str| -> Result<String> {
        let policy = format!("[callers.support]\ntools = ['price']\n[tools.price]\n{rules}\n");
        shop.write("policy.toml", policy)?;
        Ok(Vec::from_iter(review(&shop)?.split_whitespace()).join(" "))
    };

    let wider = review_of("commit = 'afresh'\nturns = 'none'")?;
    assert!(wider.contains("!! price commits afresh <- a commit may differ"), "{wider}");
    assert!(wider.contains("!! price takes other turns: none <- any number of"), "{wider}");

    let same = review_of("commit = 'exact'\nturns = 'user'")?;
    assert!(same.contains("exact <- a commit takes the step that was shown, or none"), "{same}");
    assert!(same.contains("user <- one call at a time for each user"), "{same}");
    assert!(!same.contains("commits afresh") && !same.contains("other turns"), "{same}");
    Ok(())
}
