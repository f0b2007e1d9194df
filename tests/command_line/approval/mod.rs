//! `tools status`, `approve` and `revoke`: only the bytes that were approved may run.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these tests tamper with files, and set up terminals and processes"
)]

mod changes;
mod formatting;
mod lampson;
mod manifests;
mod policies;
mod pull_requests;
mod requests;
mod review;
mod signed;
mod signing;
mod strays;
mod terminal;

use std::fs;
use std::path::PathBuf;

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_compiler::Digest;
use synsema_test_support::{Folder, Output, Result};

const HELLO: &str = "intent: \"Greets.\"\nexport task hello()\n    give \"hello\"\n";
const PRICE: &str = "intent: \"Tells a price.\"\nrequire file.read(\"data/*\")\n\
    use \"./lib/tax.syn\" as tax\nexport task price()\n    \
    give number(read_file(\"data/price.txt\")) + tax.RATE\n";
const WIDE: &str = "intent: \"Greets.\"\nrequire net\nexport task hello()\n    give http_get(\"https://a.example\")\n";
const BROKEN: &str = "intent: \"Fails.\"\nrequire time\nexport task oops()\n    give missing\n";

/// A project with two tools, a module, a README and data. Its store is in `state`.
struct Shop {
    folder: Folder,
}

impl Shop {
    fn new() -> Result<Self> {
        let mut folder = Folder::new()?;
        for (variable, name) in [("SYNSEMA_STATE_DIR", "state"), ("LAMPSON_HOME", "lampson")] {
            let path = folder.path().with_file_name(name);
            folder.set_variable(variable, &path.to_string_lossy());
        }
        let shop = Self { folder };
        shop.write("hello.syn", HELLO)?;
        shop.write("price.syn", PRICE)?;
        shop.write("lib/tax.syn", "export let RATE be 1\n")?;
        shop.write("README.md", "Be kind.\n")?;
        shop.write("data/price.txt", "3")?;
        Ok(shop)
    }

    fn approved() -> Result<Self> {
        let shop = Self::new()?;
        let output = shop.approve("")?;
        assert_eq!(output.status, 0, "{output:?}");
        Ok(shop)
    }

    /// A path in the toolbox.
    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(".lampson/tools").join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result {
        self.folder.write(&format!(".lampson/tools/{path}"), content)
    }

    fn run(&self, command: &str) -> Result<Output> {
        self.folder.run(&command.split_whitespace().collect::<Vec<_>>())
    }

    fn status(&self) -> Result<Value> {
        Ok(serde_json::from_str(&self.run("tools status --json")?.stdout)?)
    }

    fn field(&self, pointer: &str) -> Result<String> {
        let status = self.status()?;
        Ok(status.pointer(pointer).and_then(Value::as_str).ok_or(status.to_string())?.to_owned())
    }

    fn approve(&self, flags: &str) -> Result<Output> {
        self.run(&format!("tools approve --expect {} {flags}", self.field("/digest")?))
    }

    fn assert_runs(&self) -> Result {
        let status = self.run("tools status")?;
        assert_eq!(status.status, 0, "{status:?}");
        let call = self.run("tools call hello")?;
        assert_eq!((call.status, &*call.stdout), (0, "hello\n"), "{call:?}");
        Ok(())
    }

    fn assert_stopped(&self, reason: &str) -> Result {
        let status = self.run("tools status")?;
        assert!(status.status == 1 && status.stdout.contains(reason), "{reason}: {status:?}");
        let call = self.run("tools call hello")?;
        assert!(call.status == 4 && call.stderr.contains(reason), "{reason}: {call:?}");
        Ok(())
    }

    fn assert_refused(&self, output: &Output, cause: &str) -> Result {
        assert!(output.status == 1 && output.stderr.contains(cause), "{cause}: {output:?}");
        self.assert_stopped("the toolbox has no approval")
    }
}

#[test]
fn the_status_shows_each_state_and_why_the_toolbox_is_stopped() -> Result {
    let shop = Shop::new()?;
    shop.write("gone.syn", HELLO.replace("hello", "gone"))?;
    shop.write("oops.syn", BROKEN)?;
    shop.approve("")?;
    fs::remove_file(shop.path("gone.syn"))?;
    shop.write("hello.syn", WIDE)?;
    shop.write("fresh.syn", HELLO.replace("hello", "fresh"))?;
    assert_snapshot!(shop.run("tools status")?.stdout, @"
    new       568eb83427fa  fresh
              it can touch: nothing outside itself
    removed   -             gone
    changed   876aa1d518bf  hello
              it can touch: net
              WIDENED: net
    broken    aa497294b591  oops
              it can touch: time
    approved  f8a8c2cbdcba  price
              it can touch: file.read(data/*)

    digest 0ffd4688398a7f91d31a7fab7a51401d6e4034fd71393ff38f552037510f68d1
    Every tool is stopped until a person runs `synsema tools approve`:
      `fresh.syn` is new, and it can touch: nothing outside itself
      `hello.syn` is changed, and it can touch: net
      `gone.syn` is removed
    ");
    let status = shop.status()?;
    let net = json!([{"cap": "net", "scope": null}]);
    let hash = shop.run("code sha .lampson/tools/hello.syn")?.stdout;
    assert_eq!(status["ready"], false);
    assert_eq!(
        status["tools"][2],
        json!({
            "name": "hello", "state": "changed", "hash": hash.trim(), "ceiling": net, "widened": net,
            "description": "Greets.", "input_schema": {"type": "object", "properties": {}, "required": []},
        })
    );
    Ok(())
}

#[test]
fn the_digest_is_the_hash_of_what_sha256sum_prints() -> Result {
    let shop = Shop::new()?;
    shop.write("policy.toml", "")?;
    shop.write("lib/README.md", "Only the top one is covered.")?;
    shop.write("lib.syn", "")?;
    let mut listing = String::new();
    for path in ["README.md", "hello.syn", "lib.syn", "lib/tax.syn", "policy.toml", "price.syn"] {
        listing += &format!("{}  {path}\n", Digest::of(&fs::read(shop.path(path))?));
    }
    shop.write("z/a\nb.syn", "")?;
    listing += &format!("\\{}  z/a\\nb.syn\n", Digest::of(b""));
    assert_eq!(shop.field("/digest")?, Digest::of(listing.as_bytes()).to_string());
    Ok(())
}

#[test]
fn asking_for_the_status_makes_no_store() -> Result {
    let shop = Shop::new()?;
    assert_eq!(shop.field("/tools/0/state")?, "new");
    assert!(!shop.folder.has("../state"));
    Ok(())
}

#[test]
fn with_no_terminal_only_the_right_digest_approves() -> Result {
    let shop = Shop::new()?;
    let piped = shop.folder.run_with_input(&["tools", "approve"], "y\n")?;
    shop.assert_refused(&piped, "there is no terminal")?;
    let digest = shop.field("/digest")?;
    let prefix = shop.run(&format!("tools approve --expect {digest:.12}"))?;
    shop.assert_refused(&prefix, &format!("has the digest {digest}"))?;
    shop.run(&format!("tools approve --expect {}", digest.to_uppercase()))?;
    shop.assert_runs()
}

#[test]
fn revoking_stops_every_tool() -> Result {
    let shop = Shop::approved()?;
    for revoked in [true, false] {
        let output = shop.run("tools revoke --json")?;
        assert_eq!(serde_json::from_str::<Value>(&output.stdout)?, json!({"revoked": revoked}));
        shop.assert_stopped("the toolbox has no approval")?;
    }
    Ok(())
}

#[test]
fn a_broken_tool_is_recorded_and_its_ceiling_is_not_approved() -> Result {
    let shop = Shop::new()?;
    shop.write("oops.syn", BROKEN)?;
    assert!(shop.approve("")?.stdout.contains("`oops` is broken, and will not run"));
    shop.assert_runs()?;
    assert_eq!(shop.field("/tools/1/state")?, "broken");
    shop.write("oops.syn", BROKEN.replace("missing", "now()"))?;
    assert_eq!(shop.field("/tools/1/widened/0/cap")?, "time");
    Ok(())
}

#[test]
fn a_module_outside_the_toolbox_breaks_its_tool() -> Result {
    let shop = Shop::new()?;
    shop.folder.write("synsema.json", "{}")?;
    shop.folder.write("tax.syn", "export let RATE be 1\n")?;
    assert_eq!(shop.field("/tools/1/state")?, "new");
    shop.write("price.syn", PRICE.replace("./lib/", "../../"))?;
    assert_eq!(shop.field("/tools/1/state")?, "broken");
    Ok(())
}

#[test]
fn an_approval_belongs_to_one_real_folder_however_it_is_found() -> Result {
    let shop = Shop::approved()?;
    let below =
        shop.folder.command(&["tools", "status"])?.current_dir(shop.path("lib")).output()?;
    assert!(below.status.success(), "{below:?}");
    assert_eq!(shop.run("tools status --dir .lampson/../.lampson/tools/")?.status, 0);
    fs::rename(shop.path(""), shop.folder.path().join("moved"))?;
    assert_eq!(shop.run("tools status --dir moved")?.status, 1);
    assert_eq!(shop.run("tools status --dir .lampson/tools")?.status, 2);
    Ok(())
}

#[test]
fn a_damaged_store_approves_nothing_and_says_so() -> Result {
    let shop = Shop::approved()?;
    let approve = format!("tools approve --expect {}", shop.field("/digest")?);
    for entry in fs::read_dir(shop.folder.path().with_file_name("state"))? {
        fs::write(entry?.path(), "not a database".repeat(500))?;
    }
    for command in ["tools status", "tools call hello", &approve] {
        let output = shop.run(command)?;
        assert!(output.status != 0 && output.stderr.contains("is damaged"), "{output:?}");
    }
    Ok(())
}
