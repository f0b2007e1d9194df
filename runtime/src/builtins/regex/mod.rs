//! Regular expressions.
//!
//! Invariant: the engine never backtracks without bound, so one search takes time linear in the text
//! for any pattern.

mod patterns;
mod replace;

use patterns::Extent;
use regex_automata::Span;
use regex_automata::meta::Regex;
use synsema_bytecode::catalog::RegexBuiltin;

use super::Args;
use crate::error::Result;
use crate::ops;
use crate::value::Value;

pub(super) fn call(id: RegexBuiltin, args: &mut Args) -> Result<Value> {
    use RegexBuiltin as Id;
    let textual = |position| ops::textual(args.get(position));
    let extent = if id == Id::Matches { Extent::Whole } else { Extent::Anywhere };
    let text = textual(0);
    let regex = patterns::compiled(textual(1), extent)?;
    Ok(match id {
        Id::Matches => regex.is_match(text.as_str()).into(),
        Id::RegexFindAll | Id::FindAll => {
            let found = regex.find_iter(text.as_str());
            Value::List(found.map(|found| part(&text, found.span()).into()).collect())
        }
        Id::RegexCapture if !has_groups(&regex) => {
            first_match(&regex, &text).map(|found| vec![found]).into()
        }
        Id::Capture if !has_groups(&regex) => first_match(&regex, &text).into(),
        Id::RegexCapture | Id::Capture => first_groups(&regex, &text).into(),
        Id::RegexReplace | Id::ReplaceRe => replace::all(&regex, &text, &textual(2))?.into(),
    })
}

/// Group 0, the whole match, is always there.
fn has_groups(regex: &Regex) -> bool {
    regex.captures_len() > 1
}

fn first_match(regex: &Regex, text: &str) -> Option<Value> {
    regex.find(text).map(|found| part(text, found.span()).into())
}

fn first_groups(regex: &Regex, text: &str) -> Option<Vec<Value>> {
    let mut captures = regex.create_captures();
    regex.captures(text, &mut captures);
    let groups = captures.iter().skip(1).map(|span| span.map(|span| part(text, span)).into());
    captures.is_match().then(|| groups.collect())
}

/// Patterns match only whole characters, so every span that a search gives is in the text.
fn part(text: &str, span: Span) -> &str {
    text.get(span.range()).unwrap_or_default()
}
