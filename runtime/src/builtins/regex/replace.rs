//! `regex_replace` and its templates.
//!
//! A template is read once for all matches. The engine's own syntax is not used: there `$` names a
//! group, and here it is a plain character.

use regex_automata::meta::Regex;
use regex_automata::{PatternID, Span};

use super::part;
use crate::builtins::room;
use crate::error::Result;

enum Piece<'t> {
    Literal(&'t str),
    Group(usize),
}

pub(super) fn all(regex: &Regex, text: &str, template: &str) -> Result<String> {
    let pieces = parse(template, regex);
    let mut replaced = String::with_capacity(text.len());
    let mut copied = 0;
    let mut write = |found: Span, group: &dyn Fn(usize) -> Option<Span>| {
        replaced.push_str(part(text, (copied..found.start).into()));
        copied = found.end;
        pieces.iter().try_for_each(|piece| {
            let more = match *piece {
                Piece::Literal(literal) => literal,
                Piece::Group(number) => group(number).map_or("", |span| part(text, span)),
            };
            room::push_text(&mut replaced, more)
        })
    };
    // Finding a match is much quicker than finding its groups.
    if pieces.iter().any(|piece| matches!(piece, Piece::Group(1..))) {
        for captures in regex.captures_iter(text) {
            if let Some(found) = captures.get_match() {
                write(found.span(), &|number| captures.get_group(number))?;
            }
        }
    } else {
        for found in regex.find_iter(text) {
            write(found.span(), &|_| Some(found.span()))?;
        }
    }
    replaced.push_str(part(text, (copied..text.len()).into()));
    Ok(replaced)
}

/// A reference to a group that the pattern lacks leaves no piece.
fn parse<'t>(template: &'t str, regex: &Regex) -> Vec<Piece<'t>> {
    let mut pieces = Vec::new();
    let mut rest = template;
    // With no `>` left, each `\g<` would search to the end again.
    let unclosed = template.rsplit('>').next().map_or(0, str::len);
    while let Some((plain, after)) = rest.split_once('\\') {
        pieces.push(Piece::Literal(plain));
        rest = match split_reference(after, after.len() > unclosed) {
            Some((name, after)) => {
                pieces.extend(group_named(name, regex).map(Piece::Group));
                after
            }
            None => {
                pieces.push(Piece::Literal("\\"));
                after.strip_prefix('\\').unwrap_or(after)
            }
        };
    }
    pieces.push(Piece::Literal(rest));
    pieces
}

/// Splits the number or name of a group from the text that follows a backslash.
fn split_reference(text: &str, has_closing_bracket: bool) -> Option<(&str, &str)> {
    match text.bytes().take_while(u8::is_ascii_digit).count() {
        0 => text.strip_prefix("g<").filter(|_| has_closing_bracket)?.split_once('>'),
        digits => text.split_at_checked(digits),
    }
}

fn group_named(name: &str, regex: &Regex) -> Option<usize> {
    let number = name.parse().ok().filter(|&number| number < regex.captures_len());
    number.or_else(|| regex.group_info().to_index(PatternID::ZERO, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_that_is_cut_short_stays_and_an_unknown_one_is_empty() {
        let replace = |template| all(&Regex::new("(b)").unwrap(), "abc", template).unwrap();
        assert_eq!(replace(r"\g<1>\g<1"), r"ab\g<1c");
        assert_eq!(replace(r"\\1\"), r"a\1\c");
        assert_eq!(replace(r"\g<other>\99999999999999999999999"), "ac");
    }
}
