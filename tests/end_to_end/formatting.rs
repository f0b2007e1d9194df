//! The formatter, over every program that the repository holds.

use synsema_grammar::ast::Node;
use synsema_grammar::{format, parse};
use synsema_test_support::{Case, Result, repository_files};

#[test]
fn every_conformance_program_keeps_its_tree_and_comments_and_settles() -> Result {
    let cases = Case::all()?;
    let mut programs = 0;
    for case in &cases {
        for (path, source) in case.sources() {
            let source = source.replace("@SITE@", "8001").replace("@TRAP@", "8002");
            let as_on_windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
            for source in [source.replace("    ", "\t"), as_on_windows, source] {
                let name = format!("{path} of {}", case.name);
                let Some(formatted) = format(&source, usize::MAX) else {
                    assert_ne!(parse(&source).errors, [], "{name}");
                    continue;
                };
                assert_eq!(shape(&formatted), shape(&source), "{name}");
                assert_eq!(ink(&formatted), ink(&source), "{name}");
                assert_eq!(format(&formatted, usize::MAX).as_ref(), Some(&formatted), "{name}");
                let mut comments = source.lines().filter_map(|line| line.rsplit_once("-- "));
                assert!(comments.all(|(_, words)| formatted.contains(words.trim_end())), "{name}");
                programs += 1;
            }
        }
    }
    assert!(programs > cases.len(), "most programs parse");
    Ok(())
}

#[test]
fn the_examples_and_the_template_of_a_new_tool_are_formatted() -> Result {
    for folder in ["examples", "bench", "toolbox/src"] {
        for file in repository_files(folder, ".syn")? {
            let formatted = format(&file.text, usize::MAX);
            assert_eq!(formatted.as_ref(), Some(&file.text), "{folder}/{}", file.path);
        }
    }
    Ok(())
}

/// Every node of the syntax tree with all that it holds, apart from its places in the source.
fn shape(source: &str) -> Vec<String> {
    let tree = parse(source).tree;
    let nodes = tree.body.iter().flat_map(|&id| tree.descendants(Node::Stmt(id)));
    let shown = nodes.map(|node| match node {
        Node::Stmt(id) => format!("{:?}", tree[id]),
        Node::Expr(id) => format!("{:?}", tree[id]),
    });
    shown.map(|node| without_spans(&node)).collect()
}

fn without_spans(node: &str) -> String {
    let mut pieces = node.split("Span {");
    let start = pieces.next();
    start.into_iter().chain(pieces.filter_map(|it| Some(it.split_once('}')?.1))).collect()
}

/// Each line that is not blank, without its white space.
fn ink(source: &str) -> Vec<String> {
    let lines = source.trim_start_matches('\u{feff}').lines();
    lines
        .map(|line| line.split_whitespace().collect::<String>())
        .filter(|it| !it.is_empty())
        .collect()
}
