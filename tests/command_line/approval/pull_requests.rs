//! `tools review`: the review with no terminal, against a revision or a folder.

use serde_json::{Value, json};
use synsema_test_support::Result;

use super::{HELLO, Shop, WIDE};

const POLICY: &str = "[callers.desk]\ntools = ['hello']\nmask = ['card', 'phone']\n";

/// A shop whose toolbox is committed on `main`.
fn repository() -> Result<Shop> {
    let shop = Shop::new()?;
    shop.write("policy.toml", POLICY)?;
    let start =
        "git init -q -b main; git config user.name Ana; git config user.email ana@bakery.example
                 git commit -q --allow-empty -m Empty; git add .; git commit -qm Tools";
    assert_eq!(shop.folder.shell(start)?.status, 0);
    Ok(shop)
}

fn widened(shop: &Shop, flags: &str) -> Result<Value> {
    let output = shop.run(&format!("tools review --format json --deny-widening {flags}"))?;
    let review: Value = serde_json::from_str(&output.stdout).map_err(|_| format!("{output:?}"))?;
    let widened = review.get("widened").cloned().unwrap_or_default();
    assert_eq!(output.status, i32::from(widened != json!([])));
    Ok(widened)
}

#[test]
fn what_widened_since_a_revision_is_grouped_by_tool_and_by_caller() -> Result {
    let shop = repository()?;
    shop.write("hello.syn", format!("{HELLO}-- A remark.\n"))?;
    assert_eq!(widened(&shop, "--base main")?, json!([]));

    shop.write(
        "hello.syn",
        WIDE.replace("require net", "require net\nrequire time\nrequire random"),
    )?;
    shop.write(
        "policy.toml",
        "[callers.desk]\ntools = ['hello', 'price']\nunattended = ['price']",
    )?;
    assert_eq!(
        widened(&shop, "--base main")?,
        json!([
            "hello gains time, random; net  <- any public host",
            "caller desk gains the tool price; sees card, phone, which were masked; runs price with no person asked",
        ])
    );
    assert_eq!(shop.run("tools review --base main")?.status, 0);
    assert!(!shop.folder.has("../state"));
    Ok(())
}

#[test]
fn a_revision_without_the_toolbox_makes_all_of_it_new() -> Result {
    let shop = repository()?;
    assert_eq!(widened(&shop, "--base main~1")?[0], "price gains file.read(data/*)");
    for base in ["nowhere", "./nowhere", "--output=x"] {
        let output = shop.run(&format!("tools review --base={base}"))?;
        assert!(output.status == 1 && output.stderr.contains("cannot read the base"), "{output:?}");
    }
    Ok(())
}

#[test]
fn a_folder_cannot_pose_as_a_branch() -> Result {
    let shop = repository()?;
    shop.write("hello.syn", WIDE)?;
    shop.folder.shell("cp -r .lampson/tools main")?;
    assert_ne!(widened(&shop, "--base main")?, json!([]));
    assert_eq!(widened(&shop, "--base ./main")?, json!([]));
    Ok(())
}

#[test]
fn no_filter_of_the_repository_runs() -> Result {
    let shop = repository()?;
    shop.write(".gitattributes", "* filter=trap\n")?;
    shop.folder.shell("git config filter.trap.smudge \"touch $PWD/ran; cat\"")?;
    assert_eq!(widened(&shop, "--base main")?, json!([]));
    assert!(!shop.folder.has("ran"));

    shop.folder.shell("git cat-file --filters main:.lampson/tools/hello.syn")?;
    assert!(shop.folder.has("ran"));
    Ok(())
}

#[test]
fn with_no_base_the_last_approval_is_compared_with_and_nothing_is_approved() -> Result {
    let shop = Shop::approved()?;
    assert_eq!(widened(&shop, "")?, json!([]));
    shop.write("hello.syn", WIDE)?;
    assert_eq!(widened(&shop, "")?, json!(["hello gains net  <- any public host"]));
    shop.assert_stopped("`hello.syn` is changed")
}

#[test]
fn in_markdown_no_source_leaves_its_fence() -> Result {
    let shop = repository()?;
    let bait = "@everyone ![x](https://a.example/x.png) <img src=x>";
    shop.write("README.md", format!("```\n{bait}\n````\r{bait}\n~~~\n{bait}\n"))?;
    shop.write("hello.syn", WIDE.replace("Greets.", &format!("``` {bait}")))?;
    shop.write("` @everyone `.syn", "")?;
    shop.write("policy.toml", format!("[callers.'`{bait}']\nmask = ['{bait}']"))?;
    let markdown = shop.run("tools review --base main --format markdown")?.stdout;
    assert!(markdown.matches(bait).count() >= 5, "{markdown}");

    // CommonMark ends a fence at a run of backticks as long as the first, and a code span at one just as long.
    let mut fence = None;
    for line in markdown.lines() {
        let backticks = line.trim_start().bytes().take_while(|&byte| byte == b'`').count();
        match fence {
            Some(length) if backticks >= length => fence = None,
            Some(_) => {}
            None if backticks >= 3 => fence = Some(backticks),
            None if line.contains(['@', '<', '[']) => {
                let heading = line.strip_prefix("### ").ok_or(line)?;
                let (quote, rest) = heading.split_once(' ').ok_or(line)?;
                assert!(quote.bytes().all(|byte| byte == b'`'), "{line}");
                assert!(!rest.strip_suffix(quote).ok_or(line)?.contains(quote), "{line}");
            }
            None => {}
        }
    }
    assert_eq!(fence, None);
    Ok(())
}
