//! What a `require` may say, and where it counts.

use crate::memory::Memory;

/// The findings about loading and about where a line stands. These programs use none of their
/// grants, which other rules remark on.
fn check(source: impl Into<Vec<u8>>) -> Vec<String> {
    let is_kept = |it: &String| it.contains(" syntax: ") || it.contains(" hidden-require: ");
    crate::memory::check(source).into_iter().filter(is_kept).collect()
}

#[test]
fn a_scope_can_be_made_of_constants_and_variables() {
    let source = r#"
require env("HOST")
let port be 8000 + 443
let host be env("HOST", "shop.example")
require net(`{host}:{port}`)
"#;
    assert!(check(source).is_empty());
}

#[test]
fn a_scope_that_the_running_program_could_choose_does_not_load() {
    for source in [
        "require net(read_line())",
        "require net(host)\nlet host be \"a\"",
        "let host be \"a\"\nrequire net(host)\nset host to \"b\"",
        "let host be \"a\"\nlet host be \"b\"\nrequire net(host)",
        "when true\n    let host be \"a\"\nrequire net(host)",
        "task env(name)\n    give name\nrequire net(env(\"HOST\"))",
    ] {
        let found = check(source);
        assert!(found.concat().contains("before the program runs"), "{source}: {found:?}");
    }
}

#[test]
fn a_scope_that_doubles_at_each_step_is_refused() {
    let doubling = |steps: usize| {
        let lets: String = (0..steps).map(|n| format!("let s{} be s{n} + s{n}\n", n + 1)).collect();
        check(format!("let s0 be \"a\"\n{lets}require env(s{steps})")).concat()
    };
    assert_eq!(doubling(5), "");
    assert!(doubling(100).contains("bytes long"));
    assert!(doubling(5000).contains("at most 4096 parts"));
}

#[test]
fn a_bad_port_stops_the_load_wherever_it_stands() {
    assert!(check("task f()\n    require net(\"a:*\")").concat().contains("port is a number"));
    assert!(check("require net(\"a\")\ntask f()\n    require net(\"a:80\")").is_empty());
}

#[test]
fn a_nested_require_is_hidden_unless_the_ceiling_may_cover_it() {
    let under = |header| check(format!("{header}\ntask f()\n    require file.read(\"data/a\")"));
    assert_eq!(
        under("require file.read(\"data\")"),
        ["main.syn:3 hidden-require: `file.read(\"data/a\")` is not granted here"]
    );
    assert!(under("require file(\"data/*\")").is_empty());
    assert!(under("require file.read(env(\"DATA\"))").is_empty());
}

#[test]
fn the_clock_is_ambient_for_a_program_and_not_for_a_tool() {
    let task = |name| check(format!("intent: \"Ticks.\"\nexport task {name}()\n    require time"));
    assert!(task("tick").is_empty());
    assert_eq!(task("main"), ["main.syn:3 hidden-require: `time` is not granted here"]);
}

#[test]
fn a_module_is_judged_under_each_importer_and_not_alone() {
    let memory = Memory::default()
        .with("dice.syn", "export let SIDES be 6\nexport task roll()\n    require random")
        .with("granted.syn", "require random\nuse \"dice.syn\" as dice\ndice.roll()")
        .with("idle.syn", "use \"dice.syn\" as dice\nprint(dice.SIDES)")
        .with("bare.syn", "use \"dice.syn\" as dice\ndice.roll()");
    assert!(memory.check(&["dice.syn"]).is_empty());
    assert!(memory.check(&["dice.syn", "granted.syn", "idle.syn"]).is_empty());
    assert_eq!(
        memory.check(&["granted.syn", "bare.syn"]),
        ["dice.syn:3 hidden-require: `random` is not granted by `bare.syn`"]
    );
}
