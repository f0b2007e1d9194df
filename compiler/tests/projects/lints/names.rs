//! `unknown-name` and `unsupported`

use insta::assert_snapshot;

use super::{check, lines_with};
use crate::memory::{self, options};
use crate::snapshot::{check_files, fixed};

#[test]
fn an_unknown_name_gets_the_advice_that_fits_it() {
    assert_snapshot!(check("let total be 1
print(total, totl, len([]), {size_cm: 1}, later, zebra)
console.log(1)
let later be 2
print(later)
"), @r#"
    error[unknown-name]: `totl` is not defined
      main.syn:2 | print(total, totl, len([]), {size_cm: 1}, later, zebra)
                                ^^^^
      help: did you mean `total`?
      fix (Guess): write `total`: line 2 "totl" -> "total"
    error[unknown-name]: `len` is not defined
      main.syn:2 | print(total, totl, len([]), {size_cm: 1}, later, zebra)
                                      ^^^
      help: did you mean `length`?
      fix (Guess): write `length`: line 2 "len" -> "length"
    error[unknown-name]: `size_cm` is not defined
      main.syn:2 | print(total, totl, len([]), {size_cm: 1}, later, zebra)
                                                ^^^^^^^
      help: a bare key is read as a variable; put it in quotes
      fix (Guess): write `"size_cm"`: line 2 "size_cm" -> "\"size_cm\""
    error[unknown-name]: `later` is not defined
      main.syn:2 | print(total, totl, len([]), {size_cm: 1}, later, zebra)
                                                             ^^^^^
      main.syn:4 | let later be 2
                       ----- this does not reach it
      help: a name exists from the line that binds it to the end of its scope
    error[unknown-name]: `zebra` is not defined
      main.syn:2 | print(total, totl, len([]), {size_cm: 1}, later, zebra)
                                                                    ^^^^^
      help: define it first, as in `let zebra be …`
    error[unknown-name]: `console` is not defined
      main.syn:3 | console.log(1)
                   ^^^^^^^
      help: write `print(value)`
    "#);
}

#[test]
fn a_suggestion_can_be_applied() {
    assert_eq!(fixed("print(lenght([]))\n", "write"), "print(length([]))\n");
}

#[test]
fn a_name_that_may_be_bound_is_not_reported() {
    let source = "task early()
    give late()
when early == 1
    let maybe be 1
task late()
    give maybe
assert_error(() => absent)
serve on 8080
    route \"GET /\"
        give query.page
";
    assert_eq!(lines_with("unknown-name", source), [0; 0]);
}

#[test]
fn a_file_with_a_syntax_error_gets_no_name_errors() {
    assert_eq!(memory::check("let total be\nprint(total)\n").len(), 1);
}

#[test]
fn a_module_offers_only_its_exports() {
    let main =
        "use \"./tax.syn\" as tax\nprint(tax.RATE, tax.rounding, tax.add_tx(1), tax.add_tax())\n";
    let tax = "export let RATE be 2\nlet rounding be 1\nexport task add_tax(net)\n    give net + rounding\n";
    assert_snapshot!(check_files(&[("main.syn", main), ("tax.syn", tax)], &options()), @r#"
    error[unknown-name]: `tax.syn` does not export `rounding`
      main.syn:2 | print(tax.RATE, tax.rounding, tax.add_tx(1), tax.add_tax())
                                       ^^^^^^^^
      tax.syn:2 | let rounding be 1
                      -------- defined here
      help: write `export` before its definition
    error[unknown-name]: `tax.syn` does not export `add_tx`
      main.syn:2 | print(tax.RATE, tax.rounding, tax.add_tx(1), tax.add_tax())
                                                     ^^^^^^
      help: did you mean `add_tax`?
      fix (Guess): write `add_tax`: line 2 "add_tx" -> "add_tax"
    error[wrong-arguments]: `add_tax` is missing its argument `net`
      main.syn:2 | print(tax.RATE, tax.rounding, tax.add_tx(1), tax.add_tax())
                                                                ^^^^^^^^^^^^^
      tax.syn:3 | export task add_tax(net)
                              ------- defined here
      help: call it as `add_tax(net)`
    "#);
}

#[test]
fn an_enum_has_only_its_variants() {
    let source = "enum Shape\n    dot\n    square(side)\nprint(Shape.dot)\nprint(Shape.sqare(1))\n";
    assert_eq!(lines_with("unknown-name", source), [5]);
}

#[test]
fn what_does_not_run_is_unsupported_and_never_unknown() {
    assert_snapshot!(check("use \"money\" as money
task finish()
    stop
print(ws_send, money, finish)
serve on 8080
    route \"GET /\"
        give 1
"), @r#"
    warning[unsupported]: `money` is not supported: this runtime runs no packages or trusted modules
      main.syn:1 | use "money" as money
                       ^^^^^^^
      help: copy the code into the project, and `use` it by a path that ends in `.syn`
    warning[unsupported]: this `stop` has no loop around it, and ends the program
      main.syn:3 |     stop
                       ^^^^
      help: `give` a value that tells the caller to stop
    warning[unsupported]: `ws_send` is not supported: it belongs to WebSockets, which this runtime does not run
      main.syn:4 | print(ws_send, money, finish)
                         ^^^^^^^
      help: do without it, or run this file on a runtime that has it
    warning[unsupported]: `serve` is not supported: this runtime does not run it
      main.syn:5 | serve on 8080
                   ^^^^^
      help: do without it, or run this file on a runtime that has it
    "#);
}

#[test]
fn a_programs_own_name_is_not_an_unsupported_builtin() {
    assert_eq!(check("let page be 1\nprint(page)\n"), "");
}

#[test]
fn a_builtin_for_tests_is_unknown_wherever_a_run_or_a_call_can_reach_it() {
    assert_snapshot!(check(r#"intent: "Greets."
test_env("A", "1")
task for_both()
    test_env("B", "2")
task for_tests()
    test_ctx({})
export task main()
    for_both()
test "all is well here"
    for_both()
    for_tests()
    test_response("https://post.example", {})
"#), @r#"
    error[unknown-name]: `test_env` exists only in a test
      main.syn:2 | test_env("A", "1")
                   ^^^^^^^^
      help: move it into a `test` block, or into a task that only tests call
    error[unknown-name]: `test_env` exists only in a test
      main.syn:4 |     test_env("B", "2")
                       ^^^^^^^^
      help: move it into a `test` block, or into a task that only tests call
    "#);
}
