//! `wrong-arguments` and `deprecated`

use insta::assert_snapshot;

use super::{check, lines_with};
use crate::snapshot::fixed;

const PRICE: &str = "task price(count, unit_cost = 2)\n    give count * unit_cost\n";

#[test]
fn a_call_that_cannot_bind_says_why() {
    assert_snapshot!(check(&format!("{PRICE}price()
price(1, 2, 3)
price(1, unit_cots = 2)
price(1, count = 2)
length(value = [])
")), @r#"
    error[wrong-arguments]: `price` is missing its argument `count`
      main.syn:3 | price()
                   ^^^^^^^
      main.syn:1 | task price(count, unit_cost = 2)
                        ----- defined here
      help: call it as `price(count, unit_cost?)`
    error[wrong-arguments]: `price` takes at most 2 arguments, not 3
      main.syn:4 | price(1, 2, 3)
                               ^
      main.syn:1 | task price(count, unit_cost = 2)
                        ----- defined here
      help: call it as `price(count, unit_cost?)`
    error[wrong-arguments]: `price` has no parameter `unit_cots`
      main.syn:5 | price(1, unit_cots = 2)
                            ^^^^^^^^^
      main.syn:1 | task price(count, unit_cost = 2)
                        ----- defined here
      help: did you mean `unit_cost`?
      fix (Guess): write `unit_cost`: line 5 "unit_cots" -> "unit_cost"
    error[wrong-arguments]: the argument `count` is given twice
      main.syn:6 | price(1, count = 2)
                            ^^^^^
      main.syn:1 | task price(count, unit_cost = 2)
                        ----- defined here
      help: remove one of them
    error[wrong-arguments]: `length` has no parameter `value`
      main.syn:7 | length(value = [])
                          ^^^^^
      help: call it as `length(x)`
    "#);
}

#[test]
fn calls_that_bind_are_accepted() {
    let calls = "price(1)\nprice(unit_cost = 1, count = 2)\n1 |> price(3)\nprint(1, 2, 3)\n";
    assert_eq!(check(&format!("{PRICE}{calls}")), "");
}

#[test]
fn a_task_that_is_bound_twice_is_not_judged() {
    assert_eq!(check(&format!("{PRICE}set price to () => 1\nprice()\n")), "");
}

#[test]
fn constructors_lambdas_and_plain_values_are_judged() {
    let source = "type Point
    x: number
enum Shape
    square(side)
let twice be (n) => n * 2
let length be 3
print(Point(1), Shape.square(1), twice(n = 1))
Point()
Shape.square(1, 2)
twice()
length([])
";
    assert_eq!(lines_with("wrong-arguments", source), [8, 9, 10, 11]);
}

#[test]
fn join_takes_a_separator_or_a_second_table() {
    let source = "join([], [], \"id\")\njoin([], \",\")\njoin([], [], 1, 2, 3)\n";
    assert_eq!(lines_with("wrong-arguments", source), [3]);
}

#[test]
fn only_an_old_name_that_means_the_same_has_a_safe_fix() {
    assert_snapshot!(check("print(fold(\"é\"), capture(\"a\", \"a\"))\n"), @r#"
    warning[deprecated]: `fold` is deprecated; use `fold_text`
      main.syn:1 | print(fold("é"), capture("a", "a"))
                         ^^^^
      fix (Safe): write `fold_text`: line 1 "fold" -> "fold_text"
    warning[deprecated]: `capture` is deprecated; use `regex_capture`
      main.syn:1 | print(fold("é"), capture("a", "a"))
                                    ^^^^^^^
      help: `regex_capture` gives its result in another form, so check what uses it
      fix (Guess): write `regex_capture`: line 1 "capture" -> "regex_capture"
    "#);
}

#[test]
fn a_new_name_that_the_file_has_taken_is_not_written() {
    let source = "let fold_text be 1\nprint(fold(\"é\"), fold_text)\n";
    assert_eq!(lines_with("deprecated", source), [2]);
    assert_eq!(fixed(source, "write"), source);
}

#[test]
fn a_request_takes_two_options_by_position() {
    let source = "require net(\"a.example\")
let url be \"https://a.example\"
http_get(url, {}, {}, timeout = 5)
http_get(url, {}, {}, 5)
fetch(url, {\"method\": \"POST\"})
fetch(url, \"POST\")
";
    assert_eq!(lines_with("deprecated", source), [4, 6]);
}
