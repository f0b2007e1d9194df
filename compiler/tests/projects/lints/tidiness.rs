//! `unused-name`, `unreachable`, `lost-write`, and the comments that silence them.

use insta::assert_snapshot;

use super::{check, lines_with};

#[test]
fn dead_code_and_lost_writes_are_warnings() {
    assert_snapshot!(check("task pay(orders)
    let count be 0
    each order in orders
        set order.paid to true
    give orders
    print(orders)
pay([])
"), @r#"
    warning[unused-name]: `count` is never used
      main.syn:2 |     let count be 0
                           ^^^^^
      help: remove it, or call it `_count` if it is there on purpose
      fix (Guess): write `_count`: line 2 "count" -> "_count"
    warning[lost-write]: this changes only `order`, the loop's copy of the item
      main.syn:4 |         set order.paid to true
                               ^^^^^^^^^^
      help: set the item through its collection, as in `set items[i] to …`
    warning[unreachable]: this code never runs
      main.syn:6 |     print(orders)
                       ^^^^^^^^^^^^^
      main.syn:5 |     give orders
                       ----------- nothing runs after this
      help: remove it, or move it up
    "#);
}

#[test]
fn a_name_that_is_only_set_is_unused() {
    assert_eq!(lines_with("unused-name", "let a be 1\nset a to 2\n"), [1]);
}

#[test]
fn exports_results_parameters_and_marked_names_count_as_used() {
    let source = "let _spare be 1\nexport task twice(n, ignored)\n    let result be n * 2\n";
    assert_eq!(check(source), "");
}

#[test]
fn code_is_unreachable_only_if_every_branch_leaves() {
    let source = |last| {
        format!(
            "export task f(n)\n    when n\n        give 1\n    otherwise\n        {last}\n    give 3\n"
        )
    };
    assert_eq!(lines_with("unreachable", &source("raise(\"no\")")), [6]);
    assert_eq!(check(&source("print(2)")), "");
}

#[test]
fn a_write_that_is_read_later_is_not_lost() {
    let source = "each n in [1]
    set n to n + 1
    print(n)
each n in [1]
    while n < 3
        set n to n + 1
";
    assert_eq!(check(source), "");
}

#[test]
fn a_comment_silences_its_own_line_or_the_next() {
    let source = "let a be 1 -- allow(unused-name)\r
let b be 1
-- allow(unreachable, unused-name)
let c be 1
let d be 1 -- allow(unreachable)
let f be \"-- allow(unused-name)\"
";
    assert_eq!(lines_with("unused-name", source), [2, 5, 6]);
}

#[test]
fn a_comment_cannot_silence_a_rule_that_protects_the_reviewer() {
    let source = "print(absent, \"\u{202e}\") -- allow(unknown-name, deceptive-text)\n";
    assert_eq!(lines_with("unknown-name", source), [1]);
    assert_eq!(lines_with("deceptive-text", source), [1]);
}
