//! What programs rely on being cheap, measured by counting the bytes that they allocate.
#![cfg(test)]

use synsema_runtime::Budgets;

use crate::{compiled, outcome};

/// Whether four times the turns allocate less than eight times the bytes. `N` is the turns.
fn is_linear(source: &str) -> bool {
    let bytes_allocated = |turns| {
        let program = compiled(&source.replace('N', turns));
        let run = || outcome(&program, Budgets::default()).result.unwrap();
        allocation_counter::measure(run).bytes_total
    };
    let small = bytes_allocated("500");
    let large = bytes_allocated("2000");
    large < 8 * small
}

#[test]
fn a_list_that_another_variable_holds_is_copied_each_turn() {
    assert!(!is_linear(
        "let xs be []\neach i in range(N)\n  let old be xs\n  set xs to append(xs, i)\n  length(old)"
    ));
}

#[test]
fn growing_a_place_copies_nothing_wherever_it_lives() {
    let homes = [
        ("let v be START", "v"),
        ("let v be START\ntask reader()\n  give v", "v"),
        ("let v be {\"a\": [START]}", "v.a[0]"),
        ("let v be {\"a\": START}\ntask key()\n  give \"a\"", "v[key()]"),
    ];
    let changes = [
        ("[]", "set P to append(P, i)"),
        ("[]", "set P to append(P, same(i))"),
        ("[]", "set P to P + [i]"),
        ("[]", "set P to append(P, length(P))"),
        ("[]", "length(P)\n    set P to append(P, i)"),
        ("\"\"", "set P to P + \"some more text\""),
        ("\"\"", "set P to P + same(\"some more\") + ` {i}`"),
        ("{}", "set P[i] to i"),
    ];
    let derived = [
        ("\"\"", "set P to `{P}line {same(i)}`"),
        ("\"\"", "set P to when i == 0 then \"first\" otherwise `{P}, and {i}`"),
        ("{}", "set P[same(0)] to append(get(P, same(0), []), i)"),
        ("[]", "set P to insert(P, length(P), i)"),
        ("range(N)", "set P to slice(P, 0, -1)"),
        ("{}", "set P to merge(P, {text(i): i})"),
        ("{}", "set P[i] to i\n    set P[-i] to i\n    set P to remove(P, i // 2)"),
        ("{}", "set P.k to append(get(P, \"k\", []), i)"),
        ("{}", "set P[i % 2] to get(P, i % 2, \"\") + text(i)"),
        ("{}", "let group be get(P, i % 2, [])\n    set P[i % 2] to append(group, i)"),
    ];
    let loops = ["when true\n    BODY", "try\n    BODY\n  recover\n    print(v)"];
    for (home, place) in homes {
        // A key that calls a task must run after the value, so the place cannot lend what it holds.
        let derived = derived.iter().filter(|_| !place.contains("key()"));
        for (start, change) in changes.iter().chain(derived) {
            for turn in loops {
                let turn = turn.replace("BODY", &change.replace('P', place));
                let home = home.replace("START", start);
                let source =
                    format!("task same(x)\n  give x\n{home}\neach i in range(N)\n  {turn}");
                assert!(is_linear(&source), "{source}");
            }
        }
    }
}

#[test]
fn a_task_extends_in_place_what_was_handed_to_it() {
    let steps = [
        ("\"\"", "`{so_far}line {length(so_far)}`"),
        ("[]", "insert(so_far, length(so_far), i)"),
        ("{}", "merge(so_far, {text(length(so_far)): i})"),
    ];
    for (start, step) in steps {
        assert!(is_linear(&format!("reduce(range(N), (so_far, i) => {step}, {start})")), "{step}");
    }
}

#[test]
fn a_value_handed_to_a_task_and_given_back_is_not_copied() {
    assert!(is_linear(
        "task step(s, x)\n  set s.items to append(s.items, x)\n  give s\n\
         let s be {\"items\": []}\neach i in range(N)\n  length(s.items)\n  set s to step(s, i)"
    ));
}

#[test]
fn the_value_of_a_last_statement_does_not_force_a_copy() {
    assert!(is_linear(
        "task add(x)\n  set xs to append(xs, x)\nlet xs be []\n\
         task fill()\n  each i in range(N)\n    add(i)\nfill()"
    ));
}

#[test]
fn a_run_frees_the_cycles_that_it_made() {
    let program = compiled(
        "task knot()\n  let f be nothing\n  set f to () => f\neach i in range(1000)\n  knot()",
    );
    let run = || outcome(&program, Budgets::default()).result.unwrap();
    assert_eq!(allocation_counter::measure(run).count_current, 0);
}
