//! The formatter's style, and that no way of spacing a source gets past it.

#![cfg(test)]

use insta::assert_snapshot;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::any_input::SAMPLE;

#[track_caller]
fn format(source: &str) -> String {
    let formatted = synsema_grammar::format(source, usize::MAX).unwrap();
    assert_eq!(synsema_grammar::format(&formatted, usize::MAX).unwrap(), formatted);
    formatted
}

#[test]
fn operators_get_spaces_and_brackets_none() {
    assert_snapshot!(format(r#"
require  file . read ( "a" )
task f (a:number=1,b=- 2)
  let xs be[ 1,2 , ] [ 0 ]|>g( ( x )=>x**-1,by={ 'k' :not(a) } )
  -a
  match xs
   is[ first,... rest ]when first>=0
      give-first-1
"#), @r#"
    require file.read("a")
    task f(a: number = 1, b = -2)
        let xs be [1, 2,][0] |> g((x) => x ** -1, by = {'k': not (a)})
        -a
        match xs
            is [first, ...rest] when first >= 0
                give -first - 1
    "#);
}

#[test]
fn tokens_that_would_merge_stay_apart() {
    for source in ["print(- -1, 1 - -1)\n", "approve 1 within 2 d\n", "approve 1 within 90s\n"] {
        assert_eq!(format(source), source);
    }
}

#[test]
fn texts_and_templates_are_kept_with_their_holes() {
    let literals = "print(\"a  ,b\", `x  \r\n\n\n\t{ 1+`{ 2 }` -- why }  `)\n";
    assert_eq!(format(&format!("when true\n\t{literals}")), format!("when true\n    {literals}"));
}

#[test]
fn a_continued_line_is_one_level_inside_the_line_of_its_bracket() {
    assert_snapshot!(format("
when true
 print(f([

1,
          {2:
3}, -- three
  -- no more

          ]), [
4
  ])
"), @"
    when true
        print(f([
            1,
            {2:
                3}, -- three
            -- no more
        ]), [
            4
        ])
    ");
}

#[test]
fn comments_stay_in_their_block_and_blank_lines_come_singly() {
    assert_snapshot!(format("

  -- top
task f()--glued

-- first
  when true
     give 1    -- in a column
     -- inner
  -- outer



-- next
f()
      -- last

"), @"
    -- top
    task f() --glued
        -- first
        when true
            give 1    -- in a column
            -- inner
        -- outer

    -- next
    f()
    -- last
    ");
}

#[test]
fn a_byte_order_mark_and_each_line_end_are_kept() {
    assert_eq!(
        format("\u{feff}f( ) \r\n\r\n\r\n-- a \r\ng( )"),
        "\u{feff}f()\r\n\r\n-- a\r\ng()\r\n"
    );
    assert_eq!(format("f( )\r\ng( )\n"), "f()\r\ng()\n");
    assert_eq!(format(" \n\t\n"), "");
    assert_eq!(format("-- alone"), "-- alone\n");
}

#[test]
fn a_source_that_does_not_parse_or_grows_too_long_is_refused() {
    assert_eq!(synsema_grammar::format("f(", 100), None);
    assert_eq!(synsema_grammar::format("1+1", 5), None);
    assert_eq!(synsema_grammar::format("1+1", 6).unwrap(), "1 + 1\n");
}

proptest! {
    #[test]
    fn stray_spaces_and_tabs_are_taken_out_again(
        edits in prop::collection::vec((any::<Index>(), select(&[" ", "\t", "\t ", "   "])), 1..30),
    ) {
        let mut source = SAMPLE.to_owned();
        for (place, space) in edits {
            let ends = source.match_indices(['(', '[', ',', '.', '\n']).map(|(at, _)| at);
            let places: Vec<_> = ends.filter(|&at| is_between_tokens(&source, at)).collect();
            source.insert_str(*place.get(&places), space);
        }
        prop_assert_eq!(format(&source), SAMPLE);
    }
}

/// Holds for the sample, which has no text with a quote in it, and dots in no other tokens.
fn is_between_tokens(source: &str, at: usize) -> bool {
    let line = source[..at].rsplit('\n').next().unwrap();
    let in_literal = line.contains('`') || line.matches('"').count() % 2 == 1;
    !in_literal && !line.ends_with(['.', '0'])
}
