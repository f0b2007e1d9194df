//! Each mistake gives one error, and the statements around it are kept.

use synsema_grammar::ast::{Node, StmtKind};
use synsema_grammar::{LineIndex, parse};

/// Checks that the lines marked `--!` are those with an error, and that each `let kept` is in the tree.
#[track_caller]
fn assert_recovers(source: &str) {
    let parsed = parse(source);
    let lines = LineIndex::new(source);
    let reported = parsed.errors.iter().map(|error| lines.position(error.span.start).line);
    let marked = (1..).zip(source.lines()).filter(|(_, line)| line.ends_with("--!"));
    assert!(reported.eq(marked.map(|(number, _)| number)), "{:#?}", parsed.errors);

    let tree = &parsed.tree;
    let kept = tree.body.iter().flat_map(|&id| tree.descendants(Node::Stmt(id))).filter(|node| {
        matches!(*node, Node::Stmt(id)
            if matches!(&tree[id].kind, StmtKind::Let { name, .. } if &*name.text == "kept"))
    });
    assert_eq!(kept.count(), source.matches("let kept").count());
}

#[test]
fn a_broken_line_leaves_the_rest_of_its_block() {
    assert_recovers(
        "
task f()
    let a be 1 + --!
    let kept be 1
    when a
        a = 2 --!
    let kept be 2
let kept be 3
",
    );
}

#[test]
fn the_blocks_of_a_broken_header_are_still_searched() {
    assert_recovers(
        "
when a: --!
    return 1 --!
otherwise when b
    1
otherwise
    1 1 --!
try
    let kept be 1
recover a b --!
    1
try
    let kept be 2
catch problem --!
    1
",
    );
}

#[test]
fn a_broken_member_leaves_the_other_members() {
    assert_recovers(
        "
match a
    is 1 1 --!
        1
    otherwise
        let kept be 1
match a b --!
    is 1
        1
type Order: --!
    id: number
serve on 80
    prot 1 --!
    route \"GET /\"
        let kept be 2
",
    );
}

#[test]
fn an_unclosed_bracket_or_text_ends_before_the_next_statement() {
    assert_recovers(
        "
task f()
    print([1, 2 --!
    let kept be 1
    print([1, 2) --!
    print(\"a) --!
    print(a --1) --!
    print(`{(1}`)) --!
    # it's (a note --!
    let kept be 2
",
    );
}

#[test]
fn a_wrong_indentation_is_one_error_for_all_its_lines() {
    assert_recovers(
        "
  a --!
  b
when a
        let kept be 1
    b --!
    c
let kept be 2
",
    );
}

#[test]
fn a_long_file_recovers_wherever_the_mistake_falls() {
    let sound = "when a\n    let kept be 1\notherwise\n    let kept be [\n2]\n".repeat(37);
    assert_recovers(&format!("{sound}a = 1 --!\n").repeat(20));
}
