//! `policy.toml`, from the outside: a call has its caller's rights and no more.

use serde_json::json;
use synsema_test_support::{Output, site_port};

use crate::shop::{Shop, assert_fails, assert_gives, parsed};

const POLICY: &str = ".lampson/tools/policy.toml";

impl Shop {
    /// Approves a policy with one caller, `agent`, who has `tool` and these further lines.
    pub(crate) fn with_agent(self, lines: &str) -> Self {
        self.0.write(POLICY, format!("[callers.agent]\ntools = ['tool']\n{lines}\n")).unwrap();
        self.approve();
        self
    }

    pub(crate) fn call_as_agent(&self, arguments: &str) -> Output {
        self.tools(&["call", "tool", "--as", "agent", "--args", arguments])
    }
}

#[test]
fn a_yolo_caller_with_read_only_grants_cannot_write() {
    let body = [r#"write_file("data/b", read_file("data/a"))"#, r#"give "copied""#];
    let mut shop = Shop::with("require file(\"data/*\")", "", &body);
    shop.0.write(".lampson/tools/data/a", "rye").unwrap();
    for autonomy in ["mode = 'yolo'", "unattended = ['tool']"] {
        shop = shop.with_agent(&format!("{autonomy}\ngrants = ['file.read=data/**']"));
        assert_fails(shop.call_as_agent("{}"), 1, r#"not granted: file_write("data/b")"#);
        assert_eq!(shop.data("b"), None);
    }
    let shop = shop.with_agent("mode = 'yolo'\ngrants = ['file=data/**']");
    assert_gives(shop.call_as_agent("{}"), "copied");
    assert_eq!(shop.data("b").unwrap(), "rye");
}

#[test]
fn a_caller_with_read_only_grants_cannot_write_a_database() {
    let body = [r#"db_open("data/shop.db")"#, r#"sql_exec("CREATE TABLE t(a)")"#, "give 1"];
    let mut shop = Shop::with("require db(\"data/shop.db\")", "", &body);
    shop.0.write(".lampson/tools/data/shop.db", "").unwrap();
    for autonomy in ["mode = 'yolo'", "unattended = ['tool']"] {
        shop = shop.with_agent(&format!("{autonomy}\ngrants = ['file.read=data/**']"));
        assert_fails(shop.call_as_agent("{}"), 1, "not granted: db(");
        assert_eq!(shop.data("shop.db").unwrap(), "");
    }
    let shop = shop.with_agent("unattended = ['tool']\ngrants = ['db=data/shop.db']");
    assert_gives(shop.call_as_agent("{}"), "1");
}

#[test]
fn a_use_needs_both_the_ceiling_and_the_callers_grants() {
    let body = ["now()", "sandbox", "    let idle be 1", "give read_file(path)"];
    let shop = Shop::with("require time\nrequire file.read(\"data/*\")", "path", &body)
        .with_agent("grants = ['file.read=data/a,b', 'file.read=notes/*']");
    for path in ["data/a,b", "data/c", "notes/d"] {
        shop.0.write(&format!(".lampson/tools/{path}"), "rye").unwrap();
    }
    let read = |path| shop.call_as_agent(&json!({"path": path}).to_string());
    assert_gives(read("data/a,b"), "rye");
    assert_fails(read("data/c"), 1, "not granted: file_read");
    assert_fails(read("notes/d"), 1, "not granted: file_read");
}

#[test]
fn a_host_and_a_variable_need_the_callers_grant() {
    let header = "require net(\"127.0.0.1\")\nrequire env(\"LAMPSON_CTX\")";
    let shop = Shop::with(header, "url", &["env(\"LAMPSON_CTX\")", "give http_get(url).status"]);
    let url = json!({"url": format!("http://127.0.0.1:{}/json", site_port().unwrap())}).to_string();
    let shop = shop.with_agent("grants = []");
    assert_fails(shop.call_as_agent(&url), 1, "not granted: env");
    let shop = shop.with_agent("grants = ['env']");
    assert_fails(shop.call_as_agent(&url), 1, "not granted: net");
    assert_gives(shop.with_agent("grants = ['env', 'net=127.0.0.1']").call_as_agent(&url), "200");
}

#[test]
fn another_callers_tool_looks_like_one_that_does_not_exist() {
    let shop = Shop::with("", "", &["give 1"]);
    let other = "intent: \"Hides.\"\nexport task other(id)\n    give id\n";
    shop.0.write(".lampson/tools/other.syn", other).unwrap();
    shop.0.write(".lampson/tools/broken.syn", "give missing\n").unwrap();
    let shop = shop.with_agent("[callers.boss]\ntools = ['other', 'broken']");
    let answer = |caller, name| {
        let output = shop.tools(&["call", name, "--as", caller, "--json"]);
        (output.status, (output.stdout + &output.stderr).replace(name, "NAME"))
    };
    for name in ["other", "broken"] {
        assert_eq!(answer("agent", name), answer("agent", "absent"));
        assert_ne!(answer("boss", name), answer("boss", "absent"));
    }
    let listed = parsed(&shop.tools(&["permissions", "--as", "agent", "--json"]));
    assert_eq!(listed["tools"], json!([{"name": "tool", "granted": [], "missing": []}]));
}

#[test]
fn with_a_policy_there_is_no_fallback_identity() {
    let shop = Shop::with("", "", &["give 1"]);
    assert_gives(shop.call("{}"), "1");
    assert_fails(shop.call_as_agent("{}"), 4, "no caller named `agent`");
    let system_user = shop.log()[0]["caller"].as_str().unwrap().to_owned();

    let shop = shop.with_agent("users = ['*']");
    assert_fails(shop.tools(&["call", "tool", "--ctx", r#"{"from": {"id": "a"}}"#]), 4, "`--as`");
    assert_fails(shop.tools(&["permissions"]), 4, "`--as`");
    for name in ["", "Agent", &system_user] {
        assert_fails(shop.tools(&["call", "tool", "--as", name]), 4, "no caller named");
    }
    assert_gives(shop.call_as_agent("{}"), "1");
    assert_eq!(shop.log().last().unwrap()["caller"], "agent");

    assert_eq!(shop.0.shell(&format!("rm {POLICY}")).unwrap().status, 0);
    assert_fails(shop.call("{}"), 4, "`policy.toml` is removed");
}

#[test]
fn an_invalid_policy_stops_everything_and_names_its_line() {
    let shop = Shop::with("", "", &["give 1"]).with_agent("");
    shop.0.write(POLICY, "[callers.agent]\ntools = ['tool']\nmasks = ['card']\n").unwrap();
    let fault = "policy.toml:3: unknown field `masks`";
    let status = parsed(&shop.tools(&["status", "--json"]));
    assert!(status["ready"] == false && status["reasons"].to_string().contains(fault), "{status}");
    assert_fails(
        shop.tools(&["approve", "--expect", status["digest"].as_str().unwrap()]),
        1,
        fault,
    );
    assert_fails(shop.call_as_agent("{}"), 4, fault);
    assert_fails(shop.call("{}"), 4, fault);
    assert_gives(shop.with_agent("").call_as_agent("{}"), "1");
}

#[test]
fn permissions_name_what_is_missing() {
    let header = "require file(\"data/*\")\nrequire net(\"*.a.example\")\nrequire time";
    let shop = Shop::with(header, "", &["give 1"])
        .with_agent("grants = ['file.read=data/**', 'net=b.a.example']");
    let line = |cap, scope: Option<&str>| json!({"cap": cap, "scope": scope});
    let tool = json!({
        "name": "tool",
        "granted": [line("file.read", Some("data/*")), line("time", None)],
        "missing": [line("file.write", Some("data/*")), line("net", Some("*.a.example"))],
    });
    let listed = parsed(&shop.tools(&["permissions", "--as", "agent", "--json"]));
    assert_eq!(listed, json!({"caller": "agent", "tools": [tool]}));
    assert_gives(
        shop.tools(&["permissions", "--as", "agent"]),
        "tool\n  granted: file.read(data/*), time\n  missing: file.write(data/*), net(*.a.example)",
    );
}
