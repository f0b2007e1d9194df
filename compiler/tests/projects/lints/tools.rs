//! `tool-shape`, `lampson-signature` and `implicit-result`

use insta::assert_snapshot;

use super::{check, lines_with};
use crate::memory::options;
use crate::snapshot::check_files;

fn in_folder(name: &str, source: &str) -> String {
    check_files(&[(&format!(".lampson/tools/{name}.syn"), source)], &options())
}

fn tool(header: &str) -> String {
    format!("intent: \"Greets.\"\n{header}\nexport task main()\n    give 1\n")
}

#[test]
fn a_tool_needs_an_intent_and_an_exported_task() {
    assert_snapshot!(in_folder("greet", "task greet()\n    give greet\n"), @r#"
    error[tool-shape]: the tool has no `intent:`
      .lampson/tools/greet.syn:1 | task greet()
                                   ^^^^^^^^^^^^
      help: open the file with `intent: "…"`, which tells the model what it does
    error[tool-shape]: the tool does not export a task called `greet`
      .lampson/tools/greet.syn:1 | task greet()
                                        ^^^^^
      help: write `export` before `task`
      fix (Guess): export the task: line 1 "" -> "export "
    "#);
}

#[test]
fn a_tool_needs_a_free_and_plain_name() {
    let named = |name: &str| in_folder(name, &tool("").replace("main", name));
    for name in ["Greet", "bash", "mcp_greet", &"a".repeat(41)] {
        assert!(named(name).contains("a tool cannot be called"), "{name}");
    }
    for name in ["greet_2", "bash_help", &"a".repeat(40)] {
        assert_eq!(named(name), "");
    }
}

#[test]
fn a_tools_scopes_are_exact_and_leave_the_hosts_variables_alone() {
    let breaches = |grant| lines_with("tool-shape", &tool(&format!("require {grant}")));
    for grant in ["env", "env(\"A_*\")", "secret(\"LAMPSON_KEY\")", "reveal", "file.read(\"a,b\")"]
    {
        assert_eq!(breaches(grant), [2], "{grant}");
    }
    for grant in ["env(\"LAMPSON_CTX\")", "secret(\"KEY_2\")", "file.read(\"a/*\")", "time"] {
        assert_eq!(breaches(grant), [0; 0], "{grant}");
    }
}

#[test]
fn only_a_top_level_name_captures_the_trailer() {
    assert_eq!(lines_with("tool-shape", &tool("let call be 1")), [2]);
    assert_eq!(lines_with("tool-shape", &tool("task f(call)\n    give call")), [0; 0]);
}

#[test]
fn a_signature_that_lampson_misreads_is_reported_on_request() {
    let source =
        "intent: \"Greets.\"\nexport task main(name: text, tags = [1, 2], n = 1)\n    give 1\n";
    assert_eq!(check(source), "");
    let mut for_lampson = options();
    for_lampson.lampson = true;
    assert_snapshot!(check_files(&[("main.syn", source)], &for_lampson), @r#"
    warning[lampson-signature]: Lampson takes the type of `name` for part of its name
      main.syn:2 | export task main(name: text, tags = [1, 2], n = 1)
                                          ^^^^
      help: remove the type, and check the value in the task
      fix (Guess): remove the type: line 2 ": text" -> ""
    warning[lampson-signature]: Lampson cuts the default of `tags` at its `,`
      main.syn:2 | export task main(name: text, tags = [1, 2], n = 1)
                                                       ^^^^^^
      help: bind the value with a top-level `let`, and make that name the default
    "#);
}

#[test]
fn a_tool_that_ends_on_a_binding_hands_it_to_the_model() {
    assert_snapshot!(check("intent: \"Counts.\"
export task main(n)
    when n
        let doubled be n * 2
    otherwise
        give 0
"), @r#"
    warning[implicit-result]: the tool ends on this `let`, so the model reads its value
      main.syn:4 |         let doubled be n * 2
                           ^^^^^^^^^^^^^^^^^^^^
      help: end with `give` and what the model should read
    "#);
}

#[test]
fn the_signature_is_found_in_the_text_as_lampson_finds_it() {
    let mut for_lampson = options();
    for_lampson.lampson = true;
    let findings = |start: &str| {
        let source = format!("intent: \"Greets.\"\n{start}\n    give 1\n");
        check_files(&[("main.syn", &source)], &for_lampson)
    };
    for (start, cause) in [
        ("export task main(a, -- who\n        b)", "takes this comment"),
        ("-- export task main(old)\nexport task main(a)", "after this first"),
        ("export task main(old)\n    give 0\nexport task main(a)", "after this first"),
        ("export  task main(a)", "does not find it"),
    ] {
        assert!(findings(start).contains(cause), "{start}");
    }
    for start in [
        "-- Greets (kindly).\nexport task main(a = \"--\") -- who",
        "-- export task main(a)\nexport task main(a)",
    ] {
        assert_eq!(findings(start), "", "{start}");
    }
}
