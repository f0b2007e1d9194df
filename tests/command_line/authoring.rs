//! `tools new` and `tools test`

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::{Folder, Output, Result, Trap};

#[test]
fn a_new_tool_passes_check_and_its_tests_and_is_not_written_twice() -> Result {
    let folder = project(&[])?;
    assert_eq!(folder.run(&["tools", "new", "greet"])?.status, 0);
    let checked = folder.run(&["check", "--lampson", "--format", "json", ".lampson/tools"])?;
    assert!(checked.status == 0 && !checked.stdout.contains("\"rule\""), "{checked:#?}");
    assert!(test(&folder, &[])?.ends_with("2 passed, 0 failed (2 total)\n(status 0)"));

    folder.write(".lampson/tools/greet.syn", "-- mine")?;
    let again = folder.run(&["tools", "new", "greet"])?;
    assert!(again.status == 1 && again.stderr.contains("already exists"), "{again:#?}");
    assert_eq!(folder.read(".lampson/tools/greet.syn")?, "-- mine");
    Ok(())
}

#[test]
fn a_name_that_no_tool_can_have_writes_nothing() -> Result {
    let folder = project(&[])?;
    let long = "a".repeat(41);
    for name in ["", "Greet", "my-tool", "_lib", "../up", "bash", "mcp_x", "env", "give", &long] {
        let output = folder.run(&["tools", "new", name])?;
        assert_eq!(output.status, 2, "{name}: {output:#?}");
    }
    assert!(!folder.has(".lampson"));

    let output = folder.run(&["tools", "new", "greet_2", "--dir", "a/b", "--json"])?;
    assert_eq!(json_of(&output)?, json!({"name": "greet_2", "path": "a/b/greet_2.syn"}));
    assert!(folder.has("a/b/greet_2.syn"));
    Ok(())
}

#[test]
fn a_test_sees_only_the_variables_that_it_sets_and_the_tool_requires() -> Result {
    let source = r#"require env("SHOP")
require secret("KEY")
test "set"
    test_env("SHOP", "rye")
    test_env("KEY", "made up")
    assert_eq(env("SHOP"), "rye")
    secret("KEY")
test "neither real nor left over"
    env("SHOP")
test "not required"
    test_ctx({})
    env("LAMPSON_CTX")
test "no clock"
    now()
"#;
    let mut folder = project(&[("a.syn", source), (".env", "SHOP=real")])?;
    folder.set_variable("SHOP", "real");
    assert_snapshot!(test(&folder, &[])?, @r#"
      ✓ set
      ✗ neither real nor left over: env: 'SHOP' is not defined; set it, or give a default (a.syn:9)
      ✗ not required: Capability not granted: env("LAMPSON_CTX") (a.syn:12)
      ✗ no clock: Capability not granted: time (a.syn:14)
    1 passed, 3 failed (4 total)
    (status 1)
    "#);
    Ok(())
}

#[test]
fn a_test_reads_only_the_toolbox_and_its_writes_last_as_long_as_it_does() -> Result {
    let source = r#"require file
require file.read(".env")
write_file("set-up.txt", "ready")
test "reads back"
    append_file("data.txt", " and new")
    write_file("../../made.txt", "x")
    delete_file("set-up.txt")
    assert_eq(read_file("data.txt"), "old and new")
test "starts afresh"
    assert_eq([read_file("data.txt"), read_file("set-up.txt")], ["old", "ready"])
test "outside"
    read_file("../../outside.txt")
test "listing outside"
    list_dir("..")
test "variables"
    read_file(".env")
test "itself"
    write_file("a.syn", "")
"#;
    let folder = project(&[("a.syn", source), ("data.txt", "old"), (".env", "KEY=real")])?;
    folder.write("outside.txt", "private")?;
    assert_snapshot!(test(&folder, &[])?, @r#"
      ✓ reads back
      ✓ starts afresh
      ✗ outside: Capability not granted: file_read("../../outside.txt") — the path is protected (a.syn:12)
      ✗ listing outside: Capability not granted: file_read("..") — the path is protected (a.syn:14)
      ✗ variables: Capability not granted: file_read(".env") — the path is protected (a.syn:16)
      ✗ itself: Capability not granted: file_write("a.syn") — the path is protected (a.syn:18)
    2 passed, 4 failed (6 total)
    (status 1)
    "#);
    assert_eq!(folder.read(".lampson/tools/data.txt")?, "old");
    assert!(!folder.has("made.txt") && !folder.has(".lampson/tools/set-up.txt"));
    Ok(())
}

#[test]
fn a_request_gets_the_answer_of_its_test_and_is_never_sent() -> Result {
    let source = r#"require net("127.0.0.1")
let URL be "http://127.0.0.1:PORT/a"
test "answered"
    test_response(URL, {"status": 201, "body": [1], "headers": {"X-Id": 7}})
    let answer be http_post(URL, "x")
    assert_eq([answer.status, answer.json, header(answer, "x-id")], [201, [1], "7"])
test "not answered, even inside try"
    try
        http_get(URL)
    recover refusal
        print(refusal)
test "another query"
    test_response(URL, {})
    http_delete(URL + "?all")
test "above the ceiling"
    test_response("http://post.localhost/", {})
    http_get("http://post.localhost/")
test "misspelt"
    test_response(URL, {"code": 404})
"#;
    let trap = Trap::set()?;
    let port = format!(":{}", trap.port());
    let folder = project(&[("a.syn", &source.replace(":PORT", &port))])?;
    assert_snapshot!(test(&folder, &[])?.replace(&format!("{port}/"), ":PORT/"), @r#"
      ✓ answered
      ✗ not answered, even inside try: http_get: no `test_response` answers http://127.0.0.1:PORT/a (a.syn:9)
      ✗ another query: http_delete: no `test_response` answers http://127.0.0.1:PORT/a?all (a.syn:14)
      ✗ above the ceiling: Capability not granted: net("post.localhost") (a.syn:17)
      ✗ misspelt: test_response: unknown key 'code'; the keys are status, body, headers and timeout (a.syn:19)
    1 passed, 4 failed (5 total)
    (status 1)
    "#);
    assert!(!trap.is_sprung());
    Ok(())
}

#[test]
fn a_module_is_tested_once_with_the_grants_of_the_tools_that_use_it() -> Result {
    let reads = "test \"reads\"\n    read_file(\"data.txt\")\n";
    let folder = project(&[
        ("a.syn", "use \"./lib/used.syn\" as used\n"),
        ("b.syn", "require file.read(\"data.txt\")\nuse \"./lib/used.syn\" as used\n"),
        ("broken.syn", "let x = 1\n"),
        ("lib/used.syn", &format!("use \"../_untested.syn\" as other\n{reads}")),
        ("_untested.syn", ""),
        ("_unused.syn", reads),
        ("data.txt", ""),
    ])?;
    assert_snapshot!(test(&folder, &[])?, @r#"
    _unused.syn:
      ✗ reads: Capability not granted: file_read("data.txt") (_unused.syn:2)
    a.syn:
    b.syn:
    broken.syn:
      ✗ <parse>: broken.syn:1:7: `=` does not assign
    lib/used.syn:
      ✓ reads
    1 passed, 2 failed (3 total)
    (status 1)
    "#);
    assert_snapshot!(test(&folder, &["b"])?, @r"
    b.syn:
    lib/used.syn:
      ✓ reads
    1 passed, 0 failed (1 total)
    (status 0)
    ");
    assert_snapshot!(test(&folder, &["c"])?, @r"
    error: the toolbox has no tool or module called `c`
    (status 2)
    ");
    let tests = [json!({"file": "lib/used.syn", "name": "reads", "error": null})];
    let output = folder.run(&["tools", "test", "lib/used", "--json"])?;
    assert_eq!(json_of(&output)?, json!({"passed": 1, "failed": 0, "tests": tests}));
    Ok(())
}

#[test]
fn a_link_fails_the_run_and_a_budget_ends_it() -> Result {
    let folder = project(&[("a.syn", "test \"long\"\n    each n in range(1000)\n        n\n")])?;
    assert!(test(&folder, &[])?.ends_with("(status 0)"));
    assert!(test(&folder, &["--fuel", "10"])?.ends_with("fuel limit exceeded\n(status 3)"));
    folder.link(".lampson/tools/b.syn", "../b.syn")?;
    assert_snapshot!(test(&folder, &[])?, @r"
      ✗ <toolbox>: `b.syn` is a link that leads outside the toolbox; remove it, or copy its target in
      ✓ long
    1 passed, 1 failed (2 total)
    (status 1)
    ");
    Ok(())
}

#[test]
fn a_builtin_for_tests_fails_in_a_run() -> Result {
    let shown = crate::session("run a.syn", &[("a.syn", "test_env(\"A\", \"1\")")])?;
    assert!(shown.contains("test_env exists only in a test") && shown.ends_with("(status 1)"));
    Ok(())
}

/// A project whose toolbox holds these files.
fn project(files: &[(&str, &str)]) -> Result<Folder> {
    let mut folder = Folder::new()?;
    folder.set_variable("SYNSEMA_STATE_DIR", &format!("{}/state", folder.path().display()));
    for (path, content) in files {
        folder.write(&format!(".lampson/tools/{path}"), content)?;
    }
    Ok(folder)
}

fn test(folder: &Folder, arguments: &[&str]) -> Result<String> {
    let Output { status, stdout, stderr } =
        folder.run(&[&["tools", "test"], arguments].concat())?;
    Ok(format!("{stdout}{stderr}(status {status})"))
}

fn json_of(output: &Output) -> Result<Value> {
    Ok(serde_json::from_str(&output.stdout)?)
}
