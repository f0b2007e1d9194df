//! A host with signers. The signatures are made here, so these tests need no `ssh-keygen`.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::public::{KeyData, SkEd25519};
use ssh_key::{Algorithm, HashAlg, LineEnding, PrivateKey, PublicKey, Signature, SshSig};
use synsema_test_support::{Result, repository_text};

use super::{HELLO, Shop, WIDE};

const NAMESPACE: &str = "synsema-approval";
const ANA: u8 = 1;
const BEN: u8 = 2;
const STRANGER: u8 = 3;

fn key(person: u8) -> PrivateKey {
    Ed25519Keypair::from_seed(&[person; 32]).into()
}

fn public(person: u8) -> Result<String> {
    Ok(key(person).public_key().to_openssh()?)
}

impl Shop {
    /// A shop that trusts Ana and Ben, with a statement that nobody has signed yet.
    fn with_signers() -> Result<Self> {
        let mut shop = Self::new()?;
        shop.trust(&format!("ana {}\nben {}\n", public(ANA)?, public(BEN)?))?;
        shop.state(json!({}))?;
        shop.folder.set_variable("SYNSEMA_SIGNERS", "signers");
        shop.folder.set_variable("SYNSEMA_TOOLBOX", "shop");
        Ok(shop)
    }

    fn signed() -> Result<Self> {
        let shop = Self::with_signers()?;
        shop.sign(ANA)?;
        shop.assert_runs()?;
        Ok(shop)
    }

    fn trust(&self, signers: &str) -> Result {
        self.folder.write("signers", signers)
    }

    /// Writes a statement of the folder as it is, with some members replaced.
    fn state(&self, members: Value) -> Result {
        let mut statement = json!({
            "approval_version": 1,
            "toolbox": "shop",
            "serial": 1000,
            "time": "1970-01-01T00:00:01Z",
            "expires": null,
            "digest": self.field("/digest")?,
        });
        let known = statement.as_object_mut().ok_or("no object")?;
        known.extend(members.as_object().cloned().unwrap_or_default());
        self.write(".approval/statement.json", statement.to_string())
    }

    fn statement(&self) -> Result<Vec<u8>> {
        Ok(fs::read(self.path(".approval/statement.json"))?)
    }

    fn sign(&self, person: u8) -> Result {
        self.sign_for(person, NAMESPACE)
    }

    fn sign_for(&self, person: u8, namespace: &str) -> Result {
        let signature = key(person).sign(namespace, HashAlg::Sha512, &self.statement()?)?;
        self.write(&format!(".approval/{person}.sig"), signature.to_pem(LineEnding::LF)?)
    }

    fn events(&self, kind: &str) -> Result<Vec<Value>> {
        let lines = self.run(&format!("tools audit --json --event {kind}"))?.stdout;
        lines.lines().map(|line| Ok(serde_json::from_str(line)?)).collect()
    }
}

#[test]
fn with_signers_an_unsigned_approval_counts_for_nothing() -> Result {
    let mut shop = Shop::with_signers()?;
    shop.folder.set_variable("SYNSEMA_SIGNERS", "");
    shop.approve("")?;
    shop.assert_runs()?;

    shop.folder.set_variable("SYNSEMA_SIGNERS", "signers");
    shop.assert_stopped("no trusted key has signed")?;
    let refusal = shop.approve("")?;
    assert!(refusal.status == 1 && refusal.stderr.contains("pass `--sign KEY`"), "{refusal:?}");

    shop.sign(ANA)?;
    shop.assert_runs()
}

#[test]
fn without_signers_a_signature_is_ignored() -> Result {
    let mut shop = Shop::signed()?;
    shop.folder.set_variable("SYNSEMA_SIGNERS", "");
    shop.assert_stopped("the toolbox has no approval")
}

#[test]
fn a_strangers_key_and_a_key_that_was_removed_approve_nothing() -> Result {
    let shop = Shop::with_signers()?;
    shop.sign(STRANGER)?;
    shop.assert_stopped("which is not among the signers")?;
    shop.sign(ANA)?;
    shop.assert_runs()?;

    shop.trust(&format!("ben {}", public(BEN)?))?;
    shop.assert_stopped("which is not among the signers")
}

#[test]
fn an_edited_tool_or_statement_runs_nothing() -> Result {
    let shop = Shop::signed()?;
    shop.write("hello.syn", WIDE)?;
    shop.assert_stopped("`hello.syn` is")?;
    shop.state(json!({}))?;
    shop.assert_stopped("is not a signature of this statement")?;

    shop.write("hello.syn", HELLO)?;
    shop.state(json!({}))?;
    shop.assert_runs()
}

#[test]
fn a_signature_for_git_or_for_another_toolbox_runs_nothing() -> Result {
    let shop = Shop::signed()?;
    shop.sign_for(ANA, "git")?;
    shop.assert_stopped("was made for the namespace `git`")?;

    shop.state(json!({"toolbox": "staging"}))?;
    shop.sign(ANA)?;
    shop.assert_stopped("is for the toolbox `staging`, not `shop`")?;
    assert_eq!(shop.run("tools call hello --toolbox staging")?.status, 0);
    Ok(())
}

#[test]
fn a_quorum_counts_people_and_not_files() -> Result {
    let mut shop = Shop::signed()?;
    shop.folder.set_variable("SYNSEMA_QUORUM", "2");
    fs::copy(shop.path(".approval/1.sig"), shop.path(".approval/copy.sig"))?;
    shop.assert_stopped("needs the signatures of 2 different people, and has 1")?;

    shop.sign(BEN)?;
    shop.assert_runs()?;
    assert!(shop.run("tools status")?.stdout.contains("signed by ana and ben"));

    shop.folder.set_variable("SYNSEMA_QUORUM", "two");
    shop.assert_stopped("the quorum must be a whole number")
}

#[test]
fn an_expired_statement_or_key_runs_nothing() -> Result {
    let shop = Shop::with_signers()?;
    shop.state(json!({"expires": "2001-01-01T00:00:00Z"}))?;
    shop.sign(ANA)?;
    shop.assert_stopped("expired at 2001-01-01")?;
    shop.state(json!({"expires": "9001-01-01T00:00:00Z"}))?;
    shop.sign(ANA)?;
    shop.assert_runs()?;

    shop.trust(&format!("ana valid-before=\"20010101\" {}", public(ANA)?))?;
    shop.assert_stopped("is by a key of ana that has expired")?;
    shop.trust(&format!("ana valid-before=\"90010101\" {}", public(ANA)?))?;
    shop.assert_runs()
}

#[test]
fn a_revoked_serial_runs_nothing_and_a_later_one_does() -> Result {
    let shop = Shop::signed()?;
    let release = |serial: i64| shop.state(json!({"serial": serial})).and_then(|()| shop.sign(ANA));

    release(2000)?;
    shop.assert_runs()?;
    // A rollback works until the older serials are revoked.
    release(1000)?;
    shop.assert_runs()?;
    release(2000)?;
    assert_eq!(shop.run("tools revoke --older")?.status, 0);
    shop.assert_runs()?;
    release(1999)?;
    shop.assert_stopped("has been revoked")?;

    release(2000)?;
    shop.run("tools revoke")?;
    shop.assert_stopped("has been revoked")?;
    assert_eq!(shop.run("tools verify")?.status, 0);
    release(2001)?;
    shop.assert_runs()
}

#[test]
fn revoking_without_the_signers_still_stops_what_has_run() -> Result {
    let shop = Shop::signed()?;
    assert_eq!(shop.folder.shell("SYNSEMA_SIGNERS= synsema tools revoke")?.status, 0);
    shop.assert_stopped("has been revoked")
}

#[test]
fn a_hardware_key_must_have_been_touched() -> Result {
    let shop = Shop::with_signers()?;
    let token = key(ANA);
    let point = *token.public_key().key_data().ed25519().ok_or("no Ed25519 key")?;
    let hardware_key = KeyData::SkEd25519(SkEd25519::new(point, "ssh:"));
    shop.trust(&format!("ana {}", PublicKey::from(hardware_key.clone()).to_openssh()?))?;

    // What a token signs and returns is laid out in OpenSSH's `PROTOCOL.u2f`.
    let sign_with_flags = |flags: u8| {
        let message = SshSig::signed_data(NAMESPACE, HashAlg::Sha512, &shop.statement()?)?;
        let flags_and_counter = [flags, 0, 0, 0, 7];
        let signed =
            [&Sha256::digest("ssh:")[..], &flags_and_counter, &Sha256::digest(message)].concat();
        let raw: Signature = signature::Signer::try_sign(&token, &signed)?;
        let signature =
            Signature::new(Algorithm::SkEd25519, [raw.as_bytes(), &flags_and_counter].concat())?;
        let signature = SshSig::new(hardware_key.clone(), NAMESPACE, HashAlg::Sha512, signature)?;
        shop.write(".approval/token.sig", signature.to_pem(LineEnding::LF)?)
    };
    sign_with_flags(0x04)?;
    shop.assert_stopped("a hardware key that nobody touched")?;
    sign_with_flags(0x01)?;
    shop.assert_runs()
}

#[test]
fn a_statements_lists_grant_nothing() -> Result {
    let shop = Shop::with_signers()?;
    shop.write("policy.toml", "[callers.desk]\ntools = ['hello']")?;
    shop.state(json!({
        "tools": {"hello": {"hash": "00", "ceiling": [{"cap": "net", "scope": null}]}},
        "callers": {"desk": {"tools": ["hello", "price"]}},
    }))?;
    shop.sign(ANA)?;

    assert_eq!(shop.run("tools call hello --as desk")?.status, 0);
    assert_eq!(shop.run("tools call price --as desk")?.status, 4);
    assert_eq!(shop.status()?["tools"][0]["ceiling"], json!([]));
    assert_eq!(shop.field("/tools/0/state")?, "approved");
    Ok(())
}

#[test]
fn signers_inside_the_toolbox_or_with_no_name_are_refused() -> Result {
    let mut shop = Shop::signed()?;
    shop.write("signers", shop.folder.read("signers")?)?;
    shop.folder.link("linked", ".lampson/tools/signers")?;
    for path in [".lampson/tools/signers", "linked"] {
        let call = shop.run(&format!("tools call hello --signers {path}"))?;
        assert!(call.status == 4 && call.stderr.contains("is inside the toolbox"), "{call:?}");
    }
    shop.folder.set_variable("SYNSEMA_TOOLBOX", "");
    assert_eq!(shop.run("tools call hello")?.status, 2);
    Ok(())
}

#[test]
fn no_grant_writes_the_signatures_or_the_signers() -> Result {
    let shop = Shop::with_signers()?;
    let grant = format!("require file.write(\"{}/**\")", shop.folder.path().display());
    shop.write(
        "put.syn",
        format!(
            "intent: \"Writes.\"\n{grant}\nexport task put(path)\n    give write_file(path, \"\")\n"
        ),
    )?;
    shop.state(json!({}))?;
    shop.sign(ANA)?;

    for (path, status) in [(".approval/1.sig", 1), ("../../signers", 1), ("../../notes", 0)] {
        let output = shop.run(&format!(r#"tools call put --args {{"path":"{path}"}}"#))?;
        assert_eq!(output.status, status, "{path}: {output:?}");
    }
    shop.assert_runs()
}

#[test]
fn the_log_records_a_statement_and_its_signers_once() -> Result {
    let shop = Shop::signed()?;
    shop.assert_runs()?;
    let entries = shop.events("statement")?;
    assert_eq!(entries.len(), 1);
    assert_eq!((&entries[0]["signers"], &entries[0]["serial"]), (&json!(["ana"]), &json!(1000)));
    Ok(())
}

#[test]
fn verifying_needs_no_store_and_unlocks_lampson_only_if_it_succeeds() -> Result {
    let shop = Shop::with_signers()?;
    let record = super::lampson::open_in_lampson(&shop)?;
    assert_eq!(shop.run("tools verify --lampson")?.status, 1);
    assert!(!shop.folder.has(&record));

    shop.sign(ANA)?;
    assert_eq!(shop.run("tools verify --lampson")?.status, 0);
    assert!(shop.folder.read(&record)?.contains("hello.syn"));
    assert!(!shop.folder.has("../state"));
    Ok(())
}

#[test]
fn a_checkout_that_converts_line_ends_is_named_as_the_cause() -> Result {
    let shop = Shop::with_signers()?;
    let statement = String::from_utf8(shop.statement()?)? + "\n";
    shop.write(".approval/statement.json", &statement)?;
    shop.sign(ANA)?;
    let signature = shop.folder.read(".lampson/tools/.approval/1.sig")?;
    shop.write(".approval/1.sig", signature.replace('\n', "\r\n"))?;
    shop.assert_runs()?;

    shop.write(".approval/statement.json", statement.replace('\n', "\r\n"))?;
    shop.assert_stopped(".gitattributes")
}

#[test]
fn a_signed_toolbox_runs_read_only_on_a_fresh_disk_with_no_other_program() -> Result {
    let shop = Shop::with_signers()?;
    shop.sign(ANA)?;
    let prepare = r#"cp "$(command -v synsema)" ..; mkdir -m 777 ../state; chmod a+rx ..; chmod -R a+rX,a-w ."#;
    assert_eq!(shop.folder.shell(prepare)?.status, 0);

    let usual = shop.folder.command(&["tools", "call", "price"])?;
    let mut call = Command::new(shop.folder.path().with_file_name("synsema"));
    call.args(usual.get_args()).current_dir(shop.folder.path()).env_clear();
    call.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .env("PATH", "/nowhere");
    if rustix::process::getuid().is_root() {
        call.uid(65534).gid(65534);
    }
    let output = call.output()?;
    shop.folder.shell("chmod -R u+w .")?;
    assert!(output.status.success() && output.stdout.starts_with(b"4"), "{output:?}");
    Ok(())
}

#[test]
fn the_stored_statement_of_version_1_verifies() -> Result {
    let shop = Shop::new()?;
    shop.write("policy.toml", repository_text("tests/stored/signed/policy.toml")?)?;
    shop.folder.copy_from_repository("tests/stored/signed/approval", ".lampson/tools/.approval")?;
    shop.trust(&repository_text("tests/stored/signed/allowed_signers")?)?;

    let host = "--signers signers --toolbox shop --quorum 3";
    assert_eq!(shop.run(&format!("tools call hello --as desk {host}"))?.status, 0);
    // Its tools and callers are read too: compared with them, nothing is new.
    assert_eq!(shop.run(&format!("tools review --deny-widening {host}"))?.status, 0);
    Ok(())
}

#[test]
fn damaged_statements_signatures_and_signers_give_errors() -> Result {
    let shop = Shop::signed()?;
    shop.trust(&format!(
        "ana namespaces=\"{NAMESPACE}\",valid-after=\"20010101Z\" {}",
        public(ANA)?
    ))?;
    let files =
        ["signers", ".lampson/tools/.approval/1.sig", ".lampson/tools/.approval/statement.json"];

    let config = Config { cases: 150, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let damages = (
        0..files.len(),
        any::<prop::sample::Index>(),
        prop::option::of(any::<u8>()),
        any::<bool>(),
    );
    let verdict = runner.run(&damages, |(file, place, byte, is_signed_again)| {
        let try_damage = || -> Result<_> {
            let path = files.get(file).ok_or("no such file")?;
            let whole = shop.folder.read(path)?;
            let mut damaged = whole.clone().into_bytes();
            // The name and a signature's last line end are free to change.
            let position = place.index(damaged.len() - 5) + 3;
            match byte {
                Some(byte) => damaged.insert(position, byte | 0x80),
                None => damaged.truncate(position),
            }
            shop.folder.write(path, damaged)?;
            // A trusted person may have signed the damage, which then reaches the parser.
            let is_signed_again = is_signed_again && byte.is_none() && path.ends_with(".json");
            if is_signed_again {
                shop.sign(ANA)?;
            }
            let output = shop.run("tools verify")?;
            shop.folder.write(path, whole)?;
            shop.sign(ANA)?;
            Ok(output)
        };
        let output = try_damage().map_err(|fault| TestCaseError::fail(fault.to_string()))?;
        prop_assert!(
            output.status == 1 && output.stdout.contains("Every tool is stopped"),
            "{output:?}"
        );
        Ok(())
    });
    verdict.map_err(|fault| fault.to_string())?;
    shop.assert_runs()
}
