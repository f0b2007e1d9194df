//! No source, however broken or deep, makes the compiler panic or overflow its stack.
#![cfg(test)]

use std::path::Path;
use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, TestRunner};
use synsema_compiler::{Project, SourceFile, compile};
use synsema_test_support::Case;

use crate::NoModules;

/// What goes before and after an expression to put it in one more bracket.
const BRACKETS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("{\"k\": ", "}"),
    ("{", ": 1}"),
    ("f(", ")"),
    ("f(name = ", ")"),
    ("x[", "]"),
];

/// Likewise for the forms that deepen the tree in other ways.
const CHAINS: &[(&str, &str)] = &[
    ("- ", ""),
    ("not ", ""),
    ("x ** ", ""),
    ("k of ", ""),
    ("(x) => ", ""),
    ("sandbox ", ""),
    ("show ", ""),
    ("when x then 1 otherwise ", ""),
    ("when ", " then 1"),
    ("`{", "}`"),
    ("", " + x"),
    ("", " and x"),
    ("", " or x"),
    ("", " < x"),
    ("", " |> f"),
    ("", ".k"),
    ("", "[0]"),
    ("", "()"),
];

/// The line that opens a block, and any lines that must follow its body.
const BLOCKS: &[(&str, &[&str])] = &[
    ("when x", &[]),
    ("when x", &["otherwise", " 0"]),
    ("while x", &[]),
    ("each item in x", &[]),
    ("task f(x = 1)", &[]),
    ("sandbox", &[]),
    ("sandbox under x", &[]),
    ("let y be when x", &[]),
    ("trace \"t\"", &[]),
    ("try", &["recover", " 0"]),
];

/// The places where an expression can stand; `@` marks it.
const PLACES: &[&str] = &[
    "@",
    "set x to @",
    "set @ to 1",
    "require net(@)",
    "task g(a = @)\n 1",
    "match x\n is @\n  1",
    "let host be @\nrequire net(host)",
];

/// Pieces that are likely to upset the lexer, the layout or the scopes.
#[rustfmt::skip]
const SPLINTERS: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "`", "\"", "'", "\\", "\\u{", "...", ".", ",", ":", "=", "=>", "|>", "--", "\n", "\r",
    "\t", "\n    ", "\u{feff}", "é", "😀", "1e999999999d", "0x", "9223372036854775808", "_", " when ", " otherwise ",
    " give ", " stop ", " is ", " of ", " sandbox ", " export ", " require ", "\nuse \"./main.syn\" as me\n",
];

#[test]
fn a_damaged_program_compiles_or_is_refused() {
    let cases = Case::all().unwrap();
    let sources = cases.iter().flat_map(Case::sources);
    let programs: Vec<_> = sources.map(|(_, text)| text.as_bytes().to_vec()).collect();
    let line = (select(programs.clone()), any::<Index>()).prop_map(|(program, at)| {
        let lines: Vec<_> = program.split_inclusive(|&byte| byte == b'\n').collect();
        lines.get(at.index(lines.len() + 1)).map_or(vec![], |line| line.to_vec())
    });
    let splinter = select(SPLINTERS).prop_map(|text| text.as_bytes().to_vec());
    let insertion = prop_oneof![line, splinter, vec(any::<u8>(), 0..3)];
    let edits = vec((any::<Index>(), any::<bool>(), 0..6usize, insertion), 1..4);

    for_all(4_000, (select(programs), edits), |(mut program, edits)| {
        for (at, at_line_start, removed, inserted) in edits {
            let mut start = at.index(program.len() + 1);
            let mut end = program.len().min(start + removed);
            // An edit between lines often leaves a program that parses, and so reaches later passes.
            if at_line_start {
                start = program[..start].iter().rposition(|&b| b == b'\n').map_or(0, |at| at + 1);
                end = start;
            }
            program.splice(start..end, inserted);
        }
        refusal(program);
    });
}

#[test]
fn any_mix_of_nesting_compiles_or_is_refused() {
    let wrappers = vec(select([BRACKETS, CHAINS].concat()), 1..4);
    let mix = (select(PLACES), wrappers, 1..700usize, vec(select(BLOCKS), 1..4), 0..100usize);
    for_all(150, mix, |(place, wrappers, wrapped, blocks, indented)| {
        let statement = place.replace('@', &wrap(&wrappers.repeat(wrapped)));
        refusal(indent(&blocks.repeat(indented), &statement));
    });
}

#[test]
fn a_thousand_brackets_load_and_too_many_are_refused() {
    for &bracket in BRACKETS {
        assert_eq!(refusal(wrap(&vec![bracket; 1_000])), None, "{bracket:?}");
        let message = refusal(wrap(&vec![bracket; 20_000])).unwrap();
        assert!(message.contains("nests deeper"), "{bracket:?}: {message}");
    }
}

#[test]
fn a_thousand_blocks_load_and_too_many_are_refused() {
    for &block in BLOCKS {
        assert_eq!(refusal(indent(&vec![block; 1_000], "x")), None, "{block:?}");
        let message = refusal(indent(&vec![block; 1_025], "x")).unwrap();
        assert!(message.contains("nests deeper"), "{block:?}: {message}");
    }
}

#[test]
fn a_long_chain_loads_and_an_endless_one_does_no_harm() {
    for &link in CHAINS {
        assert_eq!(refusal(format!("let y be {}", wrap(&[link; 500]))), None, "{link:?}");
        refusal(format!("let y be {}", wrap(&vec![link; 20_000])));
    }
    let branches = |count| format!("when x\n 0\n{}", "otherwise when x\n 0\n".repeat(count));
    assert_eq!(refusal(branches(1_000)), None);
    refusal(branches(20_000));
}

/// Loads and compiles `source`, and gives the message if it is refused.
fn refusal(source: impl Into<Vec<u8>>) -> Option<String> {
    let entry = Arc::new(SourceFile::new(source.into()));
    let project = Project::load(Path::new("main.syn"), entry, &NoModules);
    let message = compile(&project).err()?[0].message.clone();
    assert!(!message.starts_with("the compiler wrote"), "the verifier objects: {message}");
    Some(message)
}

fn wrap(layers: &[(&str, &str)]) -> String {
    let before = layers.iter().map(|it| it.0);
    let after = layers.iter().rev().map(|it| it.1);
    before.chain(["x"]).chain(after).collect()
}

fn indent(blocks: &[(&str, &[&str])], innermost: &str) -> String {
    let levels = || blocks.iter().enumerate();
    let opening = levels().map(|(depth, block)| (depth, block.0));
    let body = innermost.lines().map(|line| (blocks.len(), line));
    let closing =
        levels().rev().flat_map(|(depth, block)| block.1.iter().map(move |&it| (depth, it)));
    opening
        .chain(body)
        .chain(closing)
        .map(|(depth, line)| " ".repeat(depth) + line + "\n")
        .collect()
}

pub(crate) fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let outcome = TestRunner::new(Config::with_cases(cases)).run(&inputs, |input| {
        property(input);
        Ok(())
    });
    outcome.unwrap();
}
