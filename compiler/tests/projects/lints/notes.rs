//! `or-default`, `unfilled-hole` and `length-field`

use crate::memory::options;
use crate::snapshot::diagnostics;

fn notes(source: &str) -> Vec<&'static str> {
    let mut options = options();
    options.notes = true;
    let found = diagnostics(&[("main.syn", source)], &options);
    assert!(found.iter().all(|it| it.rule.name != "syntax"), "{found:?}");
    found.iter().filter(|it| it.rule.is_note).map(|it| it.rule.name).collect()
}

fn assert_fires(rule: &str, wrong: &[&str], right: &[&str]) {
    for source in wrong {
        assert_eq!(notes(source), [rule], "{source}");
    }
    for source in right {
        assert_eq!(notes(source), [""; 0], "{source}");
    }
}

#[test]
fn a_caller_that_does_not_ask_for_notes_gets_none() {
    assert!(diagnostics(&[("main.syn", "print(args() or [])")], &options()).is_empty());
}

#[test]
fn or_gives_no_default() {
    assert_fires(
        "or-default",
        &["a or 'guest'", "f() or 0", "a or b or []", "a == 'x' or 'y'"],
        &["a or b", "a or false", "a or b == 'x'", "a or 'guest' -- allow(or-default)"],
    );
}

#[test]
fn quotes_fill_no_hole() {
    assert_fires(
        "unfilled-hole",
        &[
            "let name be 1\nprint('Hello {name}')",
            "task f(user)\n    give 'Hello {user.name}'",
            "each n in [1]\n    print(replace('a', 'a', '{n}'))",
        ],
        &[
            "print('Hello {name}')",
            "let name be 'Hello {name}'",
            "task f(name)\n    give 1\nprint('Hello {name}', '{text}', '{e}')",
            "let name be 1\nprint(`Hello {name}`, '{\"name\": 1}')",
            "let name be 1\nprint(fmt('Hello {name}', {'name': name}))",
            "let name be 1\nlet form be 'Hello {name}'\nprint(fmt(form, {'name': name}))",
            "let name be 1\nprint(replace('Hello {name}', '{name}', 'Ana'))",
        ],
    );
}

#[test]
fn a_list_has_no_length_field() {
    assert_fires(
        "length-field",
        &[
            "[1].length",
            "split('a b', ' ').length",
            "let xs be []\nset xs to append(xs, 1)\nxs.length",
            "task f(xs: list)\n    give xs.length",
        ],
        &[
            "let box be {'length': 2}\nbox.length",
            "task f(box)\n    give box.length",
            "let box be []\nset box to {'length': 2}\nbox.length",
            "assert_error(() => [1].length)",
        ],
    );
}
