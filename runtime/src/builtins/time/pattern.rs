//! The pieces of a strftime pattern.
//!
//! jiff does the work for most specifiers. Patterns are cut up here so that an unknown one can be
//! quoted, and so that the few which jiff treats differently can be handled apart.

use std::iter;

use crate::error::{Error, Result};
use crate::ops;

pub(super) struct Piece<'a> {
    pub(super) text: &'a str,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Literal,
    /// A specifier that needs no more than a date.
    Calendar,
    Clock,
    /// `%z` or `%:z`.
    Offset,
    /// `%Z`.
    Abbreviation,
    /// `%s`.
    UnixSeconds,
}

pub(super) fn pieces(mut pattern: &str) -> impl Iterator<Item = Result<Piece<'_>>> {
    iter::from_fn(move || {
        let (text, rest) = pattern.split_at(first_length(pattern));
        pattern = rest;
        let last = text.chars().next_back()?;
        Some(kind(text, last).map(|kind| Piece { text, kind }))
    })
}

/// A specifier is `%`, any flags and width, and one character.
fn first_length(pattern: &str) -> usize {
    let Some(specifier) = pattern.strip_prefix('%') else {
        return pattern.find('%').unwrap_or(pattern.len());
    };
    let is_flag = |each: char| each.is_ascii_digit() || "-_^#.:".contains(each);
    let mut rest = specifier.trim_start_matches(is_flag).chars();
    rest.next();
    pattern.len() - rest.as_str().len()
}

fn kind(text: &str, last: char) -> Result<Kind> {
    Ok(match last {
        _ if !text.starts_with('%') => Kind::Literal,
        _ if text == "%%" || "YyCmdejaAbBhuwUWVGgqFDnt".contains(last) => Kind::Calendar,
        _ if "HIklMSpPTRf".contains(last) => Kind::Clock,
        'z' => Kind::Offset,
        'Z' => Kind::Abbreviation,
        's' => Kind::UnixSeconds,
        _ => return Err(unknown(text)),
    })
}

#[cold]
pub(super) fn unknown(specifier: &str) -> Error {
    Error::new(format!("unknown specifier {} in the time pattern", ops::excerpt(specifier)))
}
