//! The policy in `check` and in a baseline, `compile --check`, and the warnings for slips.

use std::fs;

use insta::assert_snapshot;
use serde_json::Value;
use synsema_test_support::Result;

use super::{BROKEN, HELLO, Shop};

const POLICY: &str = "[callers.desk]\ntools = ['hello']\nmask = ['card']\n";
const COMPILE: &str = "compile .lampson/tools -o approved";

fn with_baseline() -> Result<Shop> {
    let shop = Shop::new()?;
    shop.write("policy.toml", POLICY)?;
    assert_eq!(shop.run(COMPILE)?.status, 0);
    Ok(shop)
}

fn check(shop: &Shop, flags: &str) -> Result<String> {
    let output = shop.run(&format!("check --format short {flags}"))?;
    Ok(format!("{}(status {})", output.stdout.replace(".lampson/tools/", ""), output.status))
}

#[test]
fn an_invalid_policy_fails_the_check_of_any_file_of_its_toolbox() -> Result {
    let shop = Shop::new()?;
    let paths = [
        "",
        ".lampson/tools/hello.syn",
        ".lampson/tools/lib/tax.syn",
        ".lampson/tools/policy.toml",
    ];
    for path in paths {
        shop.write("policy.toml", POLICY)?;
        assert_eq!(check(&shop, path)?, "(status 0)");
        shop.write("policy.toml", POLICY.replace("hello", "helo").replace('\n', "\r\n"))?;
        let wanted =
            "policy.toml:2:10: error[invalid-policy]: there is no tool named `helo`\n(status 1)";
        assert_eq!(check(&shop, path)?, wanted);
    }
    for format in ["human", "json", "sarif", "github"] {
        let output = shop.run(&format!("check --format {format}"))?;
        assert!(output.status == 1 && output.stdout.contains("invalid-policy"), "{output:?}");
    }
    assert_eq!(shop.run(COMPILE)?.status, 1);
    Ok(())
}

#[test]
fn another_programs_policy_is_left_alone() -> Result {
    let shop = Shop::new()?;
    shop.folder.write("main.syn", "print(1)\n")?;
    shop.folder.write("policy.toml", "retention = 30")?;
    assert_eq!(check(&shop, "")?, "(status 0)");
    Ok(())
}

#[test]
fn a_policy_that_is_wider_than_the_baseline_or_removed_fails() -> Result {
    let shop = with_baseline()?;
    shop.write("policy.toml", format!("{POLICY}mode = 'strict'"))?;
    assert_eq!(check(&shop, "--baseline approved")?, "(status 0)");

    shop.write("policy.toml", "[callers.desk]\ntools = ['hello']\nunattended = ['hello']\n[tools.hello]\ncommit = 'afresh'")?;
    assert_snapshot!(check(&shop, "--baseline approved")?, @"
    policy.toml:1:10: error[policy-widened]: caller desk sees card, which was masked
    policy.toml:3:1: error[policy-widened]: caller desk runs hello with no person asked
    policy.toml:5:1: error[policy-widened]: hello commits afresh  <- a commit may differ from what was shown
    (status 1)
    ");

    fs::remove_file(shop.path("policy.toml"))?;
    assert_snapshot!(check(&shop, "--baseline approved")?, @"
    policy.toml:1:1: error[policy-widened]: the policy is removed: every call has every tool, unmasked and unattended
    (status 1)
    ");
    assert_eq!(shop.run("check --baseline approved")?.status, 1);
    Ok(())
}

#[test]
fn a_baseline_with_no_callers_draws_a_note_and_still_approves() -> Result {
    let shop = with_baseline()?;
    let mut index: Value = serde_json::from_str(&shop.folder.read("approved/toolbox.json")?)?;
    index.as_object_mut().ok_or("no object")?.retain(|key, _| key != "callers" && key != "rules");
    shop.folder.write("approved/toolbox.json", index.to_string())?;

    let found = check(&shop, "--baseline approved --deny-warnings")?;
    assert!(
        found.contains("note[policy-slip]: the baseline records no callers")
            && found.ends_with("0)")
    );
    assert_eq!(shop.run("tools approve --manifest approved")?.status, 0);
    Ok(())
}

#[test]
fn compile_check_names_each_file_that_a_compile_would_change() -> Result {
    let shop = with_baseline()?;
    let compare = || shop.run(&format!("{COMPILE} --check"));
    assert_eq!(compare()?.status, 0);
    shop.folder.shell("rm approved/*.synb; sed -i 's/$/\\r/' approved/*.json")?;
    assert_eq!(compare()?.status, 0);

    shop.write("policy.toml", POLICY.replace("'card'", ""))?;
    shop.write("wave.syn", HELLO.replace("hello", "wave"))?;
    fs::remove_file(shop.path("price.syn"))?;
    let output = compare()?;
    assert_snapshot!(output.stdout, @"
    approved/toolbox.json is out of date
    approved/wave.manifest.json is missing
    approved/price.manifest.json is left over, and must be removed
    ");
    assert!(output.status == 1 && !shop.folder.has("approved/wave.manifest.json"));
    Ok(())
}

/// Whether `status`, the review and `check` all say this, or else none does.
fn is_warned_of(shop: &Shop, text: &str) -> Result<bool> {
    let said =
        [shop.run("tools status")?.stderr, shop.run("tools review")?.stdout, check(shop, "")?];
    let count = said.iter().filter(|output| output.contains(text)).count();
    assert!(count == 0 || count == said.len(), "{text}: {said:#?}");
    Ok(count > 0)
}

#[test]
fn a_file_that_is_nearly_the_policy_draws_a_warning() -> Result {
    let shop = Shop::new()?;
    for (name, is_near) in [
        ("Policy.toml", true),
        ("policy.toml.txt", true),
        ("policies.toml", true),
        ("polciy.toml", true),
        ("policy.yaml", true),
        ("policy.md", false),
        ("policy.html", false),
        ("policy.toml~", false),
    ] {
        shop.write(name, POLICY)?;
        assert_eq!(is_warned_of(&shop, &format!("`{name}` is not read"))?, is_near, "{name}");
        fs::remove_file(shop.path(name))?;
    }
    Ok(())
}

#[test]
fn a_mask_that_would_miss_its_field_draws_a_warning() -> Result {
    let shop = Shop::new()?;
    shop.write("hello.syn", HELLO.replace("\"hello\"", "{\"Phone\": 1, \"card\": \"Card\"}"))?;
    for (mask, is_slip) in [
        ("'card, phone'", true),
        ("'card '", true),
        ("'phone'", true),
        ("'Phone', 'phone', 'card'", false),
    ] {
        shop.write("policy.toml", format!("[callers.desk]\nmask = [{mask}]"))?;
        assert_eq!(is_warned_of(&shop, "caller desk masks")?, is_slip, "{mask}");
    }
    Ok(())
}

#[test]
fn a_strict_status_fails_on_an_unset_variable_or_a_broken_tool() -> Result {
    let mut shop = Shop::new()?;
    shop.write(
        "hello.syn",
        HELLO.replace("export", "require secret(\"KEY\")\nrequire env(\"LAMPSON_CTX\")\nexport"),
    )?;
    shop.approve("")?;
    let status = shop.run("tools status")?;
    assert_eq!(
        (status.status, &*status.stderr),
        (0, "warning: `hello` declares the secret KEY, which is not set\n")
    );
    assert_eq!(shop.run("tools status --strict")?.status, 1);

    shop.folder.set_variable("KEY", "rye");
    assert_eq!(shop.run("tools status --strict")?.status, 0);
    shop.write("oops.syn", BROKEN)?;
    shop.approve("")?;
    assert_eq!(shop.run("tools status --strict")?.status, 1);
    Ok(())
}

#[test]
fn a_new_tool_comes_with_attributes_that_keep_line_ends() -> Result {
    let shop = Shop::new()?;
    shop.run("tools new wave")?;
    assert!(shop.folder.read(".lampson/tools/.gitattributes")?.ends_with("\n* -text\n"));
    shop.write(".gitattributes", "mine")?;
    assert_eq!(shop.run("tools new nod")?.status, 0);
    assert_eq!(shop.folder.read(".lampson/tools/.gitattributes")?, "mine");
    Ok(())
}
