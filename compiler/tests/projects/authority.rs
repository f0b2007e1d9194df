//! The rules that hold a program's grants against its effects.

use insta::assert_snapshot;

use crate::memory::{Memory, options};
use crate::snapshot::{check, check_files, fixed};

fn tool(header: &str, result: &str) -> String {
    format!("intent: \"Helps.\"\n{header}\nexport task main(x)\n    give [x, {result}]\n")
}

fn fires(rule: &str, source: &str) -> bool {
    check(source).contains(&format!("[{rule}]"))
}

#[test]
fn a_hidden_require_can_be_moved_or_deleted() {
    let source = "task roll()\n    require random -- dice\n    give 4\nprint(roll())\n";
    assert_snapshot!(check(source));
    assert_eq!(
        fixed(source, "move"),
        "require random -- dice\ntask roll()\n    give 4\nprint(roll())\n"
    );
    assert_eq!(check(&fixed(source, "delete")), "");
}

#[test]
fn no_fix_leaves_a_block_empty() {
    let source = "when true\n    require random\n";
    assert_snapshot!(check(source));
    assert_eq!(check(&fixed(source, "copy")), "");
}

#[test]
fn a_late_require_moves_to_the_header_with_the_files_line_ends() {
    let source = "require env(\"A\")\nprint(env(\"A\"), random())\nrequire random";
    assert_snapshot!(check(source));
    let moved = "require env(\"A\")\nrequire random\nprint(env(\"A\"), random())\n";
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(fixed(&saved(source), "move"), saved(moved));
    assert_eq!(check(moved), "");
}

#[test]
fn a_computed_scope_is_an_error_in_a_tool_and_is_taken_to_cover() {
    let header = "require env(\"HOST\")\nrequire net(env(\"HOST\"))";
    assert_snapshot!(check(&tool(header, "http_get(\"https://a.example/\")")));
}

#[test]
fn a_missing_grant_gives_the_line_to_add() {
    let source = "print(read_file(\"prices.csv\"))\nprint(http_get(read_line()))\n";
    assert_snapshot!(check(source));
    assert!(fixed(source, "add").starts_with("require file.read(\"prices.csv\")\nprint"));
}

#[test]
fn a_grant_is_missing_only_if_no_line_can_cover_the_effect() {
    for (header, effect, is_missing) in [
        ("net(\"a.example\")", "http_get(\"https://a.example.b.example/\")", true),
        ("net(\"a.example\")", "http_get(\"https://A.example:8443/\")", false),
        ("net(\"a.example\")", "http_get(read_line())", false),
        ("file.read(\"a\")", "write_file(\"a\", \"\")", true),
        ("file(\"a\")", "write_file(\"a\", \"\")", false),
        ("file(\"data/*\")", "read_file(\"/etc/passwd\")", true),
        ("file(\"data/*\")", "read_file(\"../data/a\")", true),
        ("file(\"data/*\")", "read_file(\"/srv/data/a\")", false),
        ("file(\"/srv/data/*\")", "read_file(\"data/a\")", false),
        ("file(\"/srv/data/*\")", "read_file(\"keys/a\")", true),
    ] {
        let source = format!("require {header}\nprint({effect})");
        assert_eq!(fires("missing-grant", &source), is_missing, "{source}");
    }
}

#[test]
fn a_tool_declares_the_clock_and_its_tests_need_not() {
    assert!(fires("missing-grant", &tool("", "now()")));
    assert_eq!(check(&tool("require time", "now()")), "");
    assert_eq!(check(&format!("{}test \"t\"\n    assert(now() > 0)", tool("", "1"))), "");
}

#[test]
fn a_tools_paths_start_at_its_own_folder() {
    let under = |scope| {
        let nested = "when true\n    require file(\"a\")";
        let source = tool(&format!("require file(\"{scope}\")\n{nested}"), "1");
        check_files(&[("tools/main.syn", &source)], &options())
    };
    assert!(!under("/shop/tools/*").contains("hidden-require"));
    assert!(under("/shop/*").contains("hidden-require"));
}

#[test]
fn a_tools_folder_is_known_from_inside() {
    let mut inside = options();
    inside.working_directory = Some("/shop/.lampson/tools".into());
    let files = [("clock.syn", "print(now())")];
    assert!(check_files(&files, &inside).contains("missing-grant"));
    assert_eq!(check_files(&files, &options()), "");
}

#[test]
fn a_module_alone_may_use_what_is_above_its_folder() {
    let beside = |source: &str| {
        let memory = Memory::default().with("rates.syn", "export let VAT be 21");
        memory.with("lib/a.syn", format!("use \"../rates.syn\" as rates\n{source}"))
    };
    assert_eq!(beside("export let VAT be rates.VAT").check(&["lib/a.syn"]), [""; 0]);
    assert!(beside("print(rates.VAT)").check(&["lib/a.syn"]).concat().contains("escapes"));
}

#[test]
fn an_unused_grant_is_dropped() {
    let source = "require env(\"A\")\nrequire env(\"B\")\nprint(env(\"A\"))\n";
    assert_snapshot!(check(source));
    assert_eq!(check(&fixed(source, "drop")), "");
}

#[test]
fn a_grant_that_anything_may_need_is_kept() {
    for source in [
        "require env(\"A\")\nprint(env(read_line()))",
        "require env(\"A\")\nrequire net(env(\"A\"))\nhttp_get(read_line())",
        "require random\ntask f()\n    require random\ncall_tool(f, {})",
        "require net(\"a.example\")\nhttp_gte(\"https://a.example\")",
        "require llm\nprint(reason \"why\")",
        "require file(\"a\")\nrequire file(\"a/b\")\nmake_dir(\"a/b\")",
        "require net(\"*.localhost\")\nrequire net(\"::1\")\nhttp_get(\"http://a.localhost\")",
    ] {
        assert!(!fires("unused-grant", source), "{source}");
    }
}

#[test]
fn a_broad_grant_narrows_to_what_is_used() {
    let source = tool("require file", "write_file(\"b\", read_file(\"a\"))");
    assert_snapshot!(check(&source));
    assert_eq!(check(&fixed(&source, "narrow")), "");
    assert!(!check(&tool("require file", "read_file(x)")).contains("fix"));
}

#[test]
fn each_broad_grant_has_a_narrow_twin() {
    for (broad, narrow) in [
        ("net", "net(\"a.example\")"),
        ("net(\"*:443\")", "net(\"*.a.example\")"),
        ("file.read", "file.read(\"*\")"),
        ("file(\"/etc/*\")", "file(\"/shop/data/*\")"),
        ("file(\"~/.ssh/*\")", "file(\"~a/*\")"),
        ("file(\"../../../a\")", "file(\"../../a\")"),
        ("exec(\"*\")", "exec(\"git\")"),
        ("exec(\"/usr/bin/python3.12\")", "exec(\"sha256sum\")"),
        ("db(\"*\")", "db(\":memory:\")"),
        ("db(\"/var/a.db\")", "db(\"a.db\")"),
        ("db(\"a.db\")\nrequire secret(\"K\")", "secret(\"K\")"),
    ] {
        let is_broad = |grant: &str| {
            let source = tool(&format!("require {grant}"), "1");
            check_files(&[(".lampson/tools/main.syn", &source)], &options()).contains("broad-grant")
        };
        assert!(is_broad(broad) && !is_broad(narrow), "{broad}, {narrow}");
    }
    assert!(!fires("broad-grant", "require net\nhttp_get(read_line())"));
}

#[test]
fn a_parameter_that_chooses_the_host_under_a_wildcard_is_reported() {
    let wildcard = "require net(\"*.a.example\")";
    assert_snapshot!(check(&tool(wildcard, "http_get(x)")));
    assert_eq!(check(&tool(wildcard, "http_get(`https://b.a.example/{x}`)")), "");
    assert_eq!(check(&tool("require net(\"a.example\")", "http_get(x)")), "");
}

#[test]
fn private_data_beside_any_host_is_a_way_out() {
    let under = |net| {
        let send = "http_post(\"https://a.example/\", env(\"LAMPSON_CTX\"))";
        tool(&format!("require env(\"LAMPSON_CTX\")\nrequire {net}"), send)
    };
    assert_snapshot!(check(&under("net")));
    assert_eq!(check(&under("net(\"a.example\")")), "");
    assert!(!fires("exfiltration-path", &tool("require net", "http_get(x)")));
}

#[test]
fn recover_does_not_excuse_a_missing_grant() {
    let load = "task load()\n    try\n        give read_file(\"a\")\n    recover\n        give 0";
    assert!(fires("missing-grant", &tool(load, "load()")));
    assert!(fires("missing-grant", &format!("{load}\nload()")));
    assert!(!fires("missing-grant", &tool(&format!("require file(\"a\")\n{load}"), "load()")));
}

#[test]
fn a_callers_scope_is_denied_only_if_no_branch_can_turn_it_away() {
    let is_missing = |branch: &str, url: &str| {
        let tasks = format!(
            "task get(url)\n    give http_get({url})\ntask ask(url)\n{branch}    give get(url)"
        );
        let header = "require net(\"a.example\")\nlet API be \"https://c.example/\"";
        fires("missing-grant", &format!("{header}\n{tasks}\nask(\"https://b.example/\")"))
    };
    let branch = "    when contains(url, \"b.\")\n        give 0\n";
    assert!(is_missing("", "url"));
    assert!(!is_missing(branch, "url"));
    assert!(is_missing(branch, "API + url"));
}

#[test]
fn a_command_is_steered_by_all_but_its_input_and_what_follows_two_dashes() {
    let is_steered = |call| fires("steered-effect", &tool("require exec(\"git\")", call));
    for (steered, twin) in [
        (r#"run(x)"#, r#"run("git")"#),
        (r#"run("git", ["log", x])"#, r#"run("git", ["log", "--", x])"#),
        (r#"run("git", [x, "--"])"#, r#"run("git", ["log"], x)"#),
        (r#"run("git", ["log"] + x)"#, r#"run("git", ["log", "--"] + x)"#),
        (r#"run("git", [], 5, {"env": x})"#, r#"run("git", [], 5, {"stdin": x})"#),
        (r#"run("git", [], 5, x)"#, r#"run("git", [], 5, {"max_output": x})"#),
    ] {
        assert!(is_steered(steered) && !is_steered(twin), "{steered}");
    }
}

#[test]
fn a_relative_command_needs_the_grant_of_its_folder() {
    let is_missing = |scope: &str, options: &str| {
        let call = format!("run(\"./t\", [], 5, {options})");
        fires("missing-grant", &tool(&format!("require exec(\"{scope}\")"), &call))
    };
    assert!(is_missing("./t", r#"{"cwd": "sub"}"#) && !is_missing("./t", "{}"));
    assert!(is_missing("./sub/t", "{}") && !is_missing("./sub/t", r#"{"cwd": "sub"}"#));
    assert!(!is_missing("./sub/t", "x"));
}

#[test]
fn a_path_in_a_host_is_noted_unless_it_reads_as_the_whole_host() {
    let mut options = options();
    options.notes = true;
    let is_noted = |line: &str| {
        check_files(&[("main.syn", &format!("require {line}\n"))], &options)
            .contains("[ignored-path]")
    };
    for scope in ["https://a.example/track/*", "a.example/v1", "http://10.0.0.7/v1"] {
        assert!(is_noted(&format!("net({scope:?})")), "{scope}");
    }
    for scope in ["a.example", "https://a.example/", "https://a.example/*", "10.0.0.0/8"] {
        assert!(!is_noted(&format!("net({scope:?})")), "{scope}");
    }
    assert!(is_noted(r#"secret("KEY") for net("a.example/v1")"#));
}

#[test]
fn a_secret_draws_a_warning_beside_sqlite_and_none_beside_a_server() {
    let fires_beside = |grant: &str| {
        let header = format!("require {grant}\nrequire secret(\"URL\")");
        fires("broad-grant", &tool(&header, "db_open(secret(\"URL\"))"))
    };
    assert!(fires_beside("db(\"shop.db\")") && fires_beside("db.read(\":memory:\")"));
    assert!(fires_beside("db(\"postgres://*/shop\")"));
    assert!(!fires_beside("db(\"postgres://db.example/shop\")"));
}

#[test]
fn a_written_url_is_held_against_its_grant() {
    let opening = |grant: &str| {
        let open = "db_open(\"postgresql://ana:pw@db.example/shop?sslrootcert=ca.pem\")";
        check(&tool(&format!("require {grant}\nrequire file.read(\"ca.pem\")"), open))
    };
    assert_eq!(opening("db(\"postgres://db.example:5432/shop\")"), "");
    assert_eq!(opening("db.read(\"postgres://*.example/shop\")"), "");
    let denied = opening("db(\"postgres://db.example/staff\")");
    assert!(denied.contains("without `require db(\"postgres://db.example/shop\")`"), "{denied}");
}

#[test]
fn db_read_serves_a_query_and_a_write_under_it_is_noted() {
    let running = |header, statement| tool(header, &format!("db_open(\"a.db\"), {statement}"));
    let write = "sql_exec(\"DELETE FROM stock\")";
    assert_eq!(check(&running("require db.read(\"a.db\")", "sql(\"SELECT 1\")")), "");
    let mut options = options();
    options.notes = true;
    let notes = |header| check_files(&[("main.syn", &running(header, write))], &options);
    assert!(notes("require db.read(\"a.db\")").contains("[read-only-write]"));
    assert!(!notes("require db(\"a.db\")").contains("[read-only-write]"));
}
