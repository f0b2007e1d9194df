//! `fmt` changes bytes, and so ends an approval.

use synsema_test_support::Result;

use super::Shop;

const UNTIDY: &str = "export let RATE  be 1\n";

#[test]
fn fmt_says_when_it_changes_what_was_approved() -> Result {
    let shop = Shop::new()?;
    shop.write("lib/tax.syn", UNTIDY)?;
    shop.approve("")?;
    for (command, verb) in [("fmt --check", "would be stopped"), ("fmt", "is stopped")] {
        shop.assert_runs()?;
        let output = shop.run(command)?;
        assert!(output.stdout.ends_with("tax.syn, which was approved as it stood\n"), "{output:?}");
        assert!(output.stderr.contains(verb), "{output:?}");
    }
    assert_eq!(shop.field("/tools/1/state")?, "changed");
    Ok(())
}

#[test]
fn fmt_says_nothing_of_approval_for_other_bytes() -> Result {
    for shop in [Shop::new()?, Shop::approved()?] {
        shop.write("lib/tax.syn", UNTIDY)?;
        let output = shop.run("fmt")?;
        assert_eq!(output.stdout, "Formatted .lampson/tools/lib/tax.syn\n");
        assert_eq!(output.stderr, "");
    }
    Ok(())
}
