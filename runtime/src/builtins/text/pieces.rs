//! Cutting text at a literal, and putting pieces together.
//!
//! Searches run on bytes. In UTF-8 one text can only be found in another on character boundaries.

use std::iter;

use memchr::{memchr_iter, memmem};

use crate::builtins::room;
use crate::error::Result;
use crate::ops::{self, Number};
use crate::value::{Text, Value};

/// The room that `join` sets aside for a number or a bool. A longer one makes the result grow.
const USUAL_NUMBER_LENGTH: usize = 4;

pub(super) fn split(text: &str, separator: &str) -> Vec<Value> {
    match *separator.as_bytes() {
        [] => text.chars().map(|character| Text::from(character).into()).collect(),
        [byte] => {
            let places = memchr_iter(byte, text.as_bytes());
            let mut pieces = Vec::with_capacity(places.clone().count() + 1);
            pieces.extend(around(text, places, 1).map(Value::from));
            pieces
        }
        _ => {
            let places = memmem::find_iter(text.as_bytes(), separator);
            around(text, places, separator.len()).map(Value::from).collect()
        }
    }
}

pub(super) fn join(items: &[Value], separator: &str) -> Result<String> {
    let mut size = separator.len().saturating_mul(items.len().saturating_sub(1));
    for (position, item) in items.iter().enumerate() {
        size = size.saturating_add(match item {
            Value::Text(text) => text.len(),
            _ if Number::of(item).is_some() || item.as_bool().is_some() => USUAL_NUMBER_LENGTH,
            other => {
                let kind = other.type_name();
                fail!("join: item {position} must be text, a number or a bool, got {kind}")
            }
        });
    }
    let mut joined = room::for_text(size)?;
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            joined.push_str(separator);
        }
        match item {
            Value::Text(text) => joined.push_str(text),
            other => ops::write_display(&mut joined, other),
        }
    }
    Ok(joined)
}

pub(in crate::builtins) fn replace(text: &Text, old: &str, new: &str) -> Result<Text> {
    if let [byte] = *old.as_bytes() {
        return replace_at(text, || memchr_iter(byte, text.as_bytes()), 1, new);
    }
    // An empty `old` is found at every byte, and only those between characters count.
    let finder = memmem::Finder::new(old);
    let places = || finder.find_iter(text.as_bytes()).filter(|&at| text.is_char_boundary(at));
    replace_at(text, places, old.len(), new)
}

/// Replaces the runs of `width` bytes that start at `places`.
fn replace_at<Places: Iterator<Item = usize>>(
    text: &Text,
    places: impl Fn() -> Places,
    width: usize,
    new: &str,
) -> Result<Text> {
    let count = places().count();
    if count == 0 {
        return Ok(text.clone());
    }
    let kept = text.len() - count * width;
    let mut replaced = room::for_text(kept.saturating_add(count.saturating_mul(new.len())))?;
    for (position, piece) in around(text, places(), width).enumerate() {
        if position > 0 {
            replaced.push_str(new);
        }
        replaced.push_str(piece);
    }
    Ok(replaced.into())
}

/// What lies before, between and after the runs of `width` bytes that start at `places`.
#[inline]
fn around(
    text: &str,
    places: impl Iterator<Item = usize>,
    width: usize,
) -> impl Iterator<Item = &str> {
    let mut start = 0;
    places.chain(iter::once(text.len())).map(move |end| {
        let piece = text.get(start..end).unwrap_or_default();
        start = end + width;
        piece
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn replacing_agrees_with_the_standard_library(text in "[aé🍞]{0,9}", old in "[aé]{0,2}") {
            let replaced = replace(&text.as_str().into(), &old, "<>").unwrap();
            prop_assert_eq!(replaced.as_str(), text.replace(&old, "<>"));
        }

        #[test]
        fn joining_undoes_splitting(text in "[aé🍞]{0,9}", separator in "[aé]{0,2}") {
            prop_assert_eq!(join(&split(&text, &separator), &separator).unwrap(), text);
        }
    }
}
