//! `approve --sign` with the real `ssh-keygen` and `ssh-agent`. `.ci/signing` installs them, and runs these.

use std::fs;

use serde_json::{Value, json};
use synsema_test_support::{Folder, Output, Result, repository_text};

use super::terminal::converse;
use super::{HELLO, Shop, WIDE};

const STATEMENT: &str = ".lampson/tools/.approval/statement.json";
const HOST: &str = "--signers signers --toolbox shop";

impl Shop {
    fn sh(&self, script: &str) -> Result<Output> {
        let output = self.folder.shell(script)?;
        assert_eq!(output.status, 0, "{script}\n{output:#?}");
        Ok(output)
    }

    /// Makes a key of this name, and adds it to the signers.
    fn add_key(&self, name: &str, flags: &str) -> Result {
        self.sh(&format!(
            "ssh-keygen -q -N '' -f {name} {flags}; echo {name} $(cat {name}.pub) >> signers"
        ))?;
        Ok(())
    }

    fn sign_with(&self, key_and_flags: &str) -> Result<Output> {
        let output = self.approve(&format!("--toolbox shop --sign {key_and_flags}"))?;
        assert_eq!(output.status, 0, "{output:?}");
        Ok(output)
    }

    fn signers(&self) -> Result<Value> {
        let status: Value =
            serde_json::from_str(&self.run(&format!("tools verify --json {HOST}"))?.stdout)?;
        Ok(status.pointer("/signed/signers").cloned().unwrap_or_default())
    }

    /// What a signer is shown, who then declines.
    fn review_for(&self, key_and_flags: &str) -> Result<String> {
        let command = format!("tools approve --toolbox shop --sign {key_and_flags}");
        Ok(converse(self, &command.split(' ').collect::<Vec<_>>(), || Ok(()), "n\n")?.0)
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_keygen_verifies_what_we_write_and_we_verify_what_it_signs() -> Result {
    for kind in ["-t ed25519", "-t ecdsa", "-t rsa", "-t rsa -m PEM"] {
        let shop = Shop::new()?;
        shop.add_key("ana", kind)?;
        shop.sign_with("ana")?;
        shop.assert_runs()?;
        shop.sh(&format!(
            "ssh-keygen -Y verify -f signers -I ana -n synsema-approval -s .lampson/tools/.approval/*.sig < {STATEMENT}"
        ))?;

        for hash in ["sha256", "sha512"] {
            shop.sh("rm .lampson/tools/.approval/*.sig")?;
            assert_eq!(shop.signers()?, Value::Null);
            shop.sh(&format!(
                "ssh-keygen -Y sign -O hashalg={hash} -f ana -n synsema-approval {STATEMENT}"
            ))?;
            assert_eq!(shop.signers()?, json!(["ana"]), "{kind}");
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen and ssh-agent"]
fn a_key_in_an_agent_signs() -> Result {
    let shop = Shop::new()?;
    shop.add_key("ana", "-t ed25519")?;
    let approve =
        format!("synsema tools approve {HOST} --sign ana.pub --expect {}", shop.field("/digest")?);
    // The agent ends with the command that it is given.
    shop.sh(&format!("ssh-agent sh -ec 'ssh-add ana; rm ana; {approve}'"))?;
    assert_eq!(shop.signers()?, json!(["ana"]));
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn without_its_passphrase_a_key_approves_nothing() -> Result {
    let mut shop = Shop::new()?;
    shop.add_key("ana", "-t ed25519")?;
    shop.sh("ssh-keygen -q -p -f ana -P '' -N rye-bread; printf '#!/bin/sh\\necho $TYPED' > ask; chmod +x ask")?;
    shop.folder.set_variable("SSH_ASKPASS", "./ask");
    shop.folder.set_variable("SSH_ASKPASS_REQUIRE", "force");

    shop.folder.set_variable("TYPED", "a-guess");
    shop.assert_refused(&shop.approve("--toolbox shop --sign ana")?, "ssh-keygen did not sign")?;
    assert!(!shop.folder.has(STATEMENT));

    shop.folder.set_variable("TYPED", "rye-bread");
    shop.sign_with("ana")?;
    assert_eq!(shop.signers()?, json!(["ana"]));
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_tool_that_was_widened_and_approved_with_no_key_still_shows_as_widened() -> Result {
    let shop = Shop::new()?;
    shop.add_key("ana", "-t ed25519")?;
    shop.write("policy.toml", "[callers.desk]\nmask = ['card']")?;
    shop.sign_with("ana")?;
    assert!(shop.review_for("ana")?.contains("No tool can touch more"));

    shop.write("hello.syn", WIDE)?;
    shop.write("policy.toml", "[callers.desk]")?;
    assert!(shop.review_for("ana")?.contains("-     give \"hello\""));
    shop.approve("")?;
    let review = shop.review_for("ana")?;
    for wanted in ["hello gains net", "caller desk sees card", "shown whole"] {
        assert!(review.contains(wanted), "{review}");
    }
    assert!(!review.contains("price gains"), "{review}");

    // A statement that the agent has signed with a key of its own is no baseline either.
    shop.sh("ssh-keygen -q -N '' -t ed25519 -f agent")?;
    shop.sign_with("agent")?;
    for key in ["ana", "ana --signers signers"] {
        let review = shop.review_for(key)?;
        assert!(review.contains("hello gains net") && review.contains("price gains"), "{review}");
    }
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_second_signer_sees_the_whole_review_and_signs_beside_the_first() -> Result {
    let shop = Shop::new()?;
    shop.add_key("ana", "-t ed25519")?;
    shop.add_key("ben", "-t ecdsa")?;
    shop.sign_with("ana --expires 90d")?;
    let first = shop.folder.read(STATEMENT)?;

    let review = shop.review_for("ben --signers signers")?;
    assert!(review.contains("price gains") && review.contains("It expires at"), "{review}");
    shop.sign_with("ben")?;
    assert_eq!((shop.signers()?, shop.folder.read(STATEMENT)?), (json!(["ana", "ben"]), first));

    shop.sign_with("ana")?;
    assert_eq!(shop.signers()?, json!(["ana"]));
    shop.sign_with("ben --expires 1d")?;
    assert_eq!(shop.signers()?, json!(["ben"]));
    shop.write("hello.syn", format!("{HELLO}\n"))?;
    shop.sign_with("ana")?;
    assert_eq!(shop.signers()?, json!(["ana"]));
    assert_eq!(fs::read_dir(shop.path(".approval"))?.count(), 2);
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_planted_statement_is_replaced_and_not_signed() -> Result {
    let shop = Shop::new()?;
    shop.add_key("ana", "-t ed25519")?;
    shop.add_key("ben", "-t ed25519")?;
    for (pointer, planted) in [
        ("/serial", json!(9_000_000_000_000_i64)),
        ("/expires", json!("2001-01-01T00:00:00Z")),
        ("/tools/price/ceiling", json!([])),
        ("/toolbox", json!("staging")),
    ] {
        shop.sign_with("ben --expires 1d")?;
        let mut statement: Value = serde_json::from_str(&shop.folder.read(STATEMENT)?)?;
        *statement.pointer_mut(pointer).ok_or(pointer)? = planted;
        shop.folder.write(STATEMENT, statement.to_string())?;
        shop.sh(&format!("ssh-keygen -Y sign -f ben -n synsema-approval {STATEMENT}"))?;

        shop.sign_with("ana")?;
        assert_eq!(shop.signers()?, json!(["ana"]), "{pointer}");
    }
    Ok(())
}

#[test]
#[ignore = "needs ssh-keygen"]
fn the_commands_of_the_guide_work_in_order() -> Result {
    let page = repository_text("docs/signing.md")?;
    let mut script = String::from(
        "mkdir ~/.ssh; git init -q -b main; git config user.name Ana; git config user.email ana@bakery.example
         git add .; git commit -qm Start; git remote add origin .; export RUNNER_TEMP=$HOME GITHUB_BASE_REF=main
         export GITHUB_STEP_SUMMARY=$HOME/summary
         digest() { synsema tools review --base HEAD --json | sed -n 's/^  \"digest\": \"\\(.*\\)\",/\\1/p'; }\n",
    );
    for block in page.split("```").skip(1).step_by(2) {
        let commands: Vec<_> = match block.split_once('\n') {
            // Only a hardware key can make that one.
            Some(("sh", code)) => {
                code.lines().filter(|line| !line.contains("ed25519-sk")).collect()
            }
            Some(("yaml", code)) => {
                script += "git fetch -q origin\n";
                code.lines().filter_map(|line| line.trim().strip_prefix("run: ")).collect()
            }
            _ => continue,
        };
        for command in commands {
            // Nobody is here to choose a passphrase, or to answer the question.
            let answer = match command.split(' ').collect::<Vec<_>>()[..] {
                ["ssh-keygen", "-t", ..] => " -N ''",
                ["synsema", "tools", "approve", ..] => " --expect $(digest)",
                _ => "",
            };
            script += &format!("{command}{answer}\n");
        }
    }

    let folder = Folder::new()?;
    folder.copy_from_repository("examples/bakery/.lampson", ".lampson")?;
    let output = folder.shell(&format!("set -x\n{script}"))?;
    assert_eq!(output.status, 0, "{}", output.stderr);
    assert!(output.stdout.contains("signed by ana@bakery.example"), "{}", output.stdout);
    Ok(())
}
