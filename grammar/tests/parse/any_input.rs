//! Whatever the source, the parser gives a tree and errors that can be shown.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use synsema_grammar::ast::Node;
use synsema_grammar::{line_ends, parse};

use crate::trees::span;

pub(crate) const SAMPLE: &str = r#"intent: "A little of everything."
require secret("KEY") for net("a.example")
export task total(order: map, rate: number = 0.5)
    let lines be order.items |> where((item) => item.count > 0)
    match lines
        is [{name: n}, ...rest] when n != "é"
            give `{n}: {when rest then {"a": 1_0d}["a"] otherwise -1}`
        otherwise
            try
                set rate to ask "Rate?" with [1, 2] within 5m
            recover problem
                raise problem -- why
serve on 80
    route "GET /:id"
        stream
            send judge_ of params as "x"
let verdict be judge total
    kind: choose "Which" between ["a"] or nothing
"#;

const PIECES: &str = "\n,\n ,\n    ,\t,\r, ,(,),[,],{,},`,\",',\\,--,--1,.,...,:,=,=>,|>,-,#,é,\u{feff},\
    🍞,0x,1,1_,a,when ,then ,otherwise ,is ,try,recover,let ,be ,reason ,decide ,generate ,show ,as ,\
    within ,with ,sandbox ,judge ,export ,for ,of ";

fn piece() -> impl Strategy<Value = &'static str> {
    select(PIECES.split(',').chain([",", ""]).collect::<Vec<_>>())
}

fn check(source: &str) -> Result<(), TestCaseError> {
    let parsed = parse(source);
    for error in &parsed.errors {
        prop_assert!(source.get(error.span.range()).is_some(), "{error:?}");
        for internal in ["NAME", "INDENT", "END", "end of the file"] {
            prop_assert!(!error.message.contains(internal), "{error:?}");
        }
    }
    // Recovery would run into the cap if cutting a line made no progress.
    prop_assert!(
        parsed.errors.len() <= 2 * line_ends::lines(source).count(),
        "{:?}",
        parsed.errors
    );
    let tree = &parsed.tree;
    for node in tree.body.iter().flat_map(|&id| tree.descendants(Node::Stmt(id))) {
        prop_assert!(source.get(span(tree, node).range()).is_some_and(|text| !text.is_empty()));
    }
    Ok(())
}

#[test]
fn the_sample_is_sound() {
    assert_eq!(crate::tree(SAMPLE).body.len(), 5);
}

proptest! {
    #[test]
    fn any_run_of_tokens_is_parsed_or_explained(pieces in prop::collection::vec(piece(), 0..40)) {
        check(&pieces.concat())?;
    }

    #[test]
    fn any_damage_to_a_sound_file_is_parsed_or_explained(
        edits in prop::collection::vec((any::<Index>(), 0..12usize, piece()), 1..6),
    ) {
        let mut source = SAMPLE.to_owned();
        for (place, length, piece) in edits {
            let start = source.floor_char_boundary(place.index(source.len()));
            source.replace_range(start..source.floor_char_boundary(start + length), piece);
        }
        check(&source)?;
    }
}
