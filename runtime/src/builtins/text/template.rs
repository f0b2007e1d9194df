//! `fmt`: filling a template's holes from a map.
//!
//! Invariant: the template is read once and values are never read at all, so data that looks like a
//! hole stays data. The search for a hole's end stops at the next brace, which keeps reading linear.

use crate::builtins::room;
use crate::error::{Error, Result};
use crate::ops;
use crate::value::{Map, Value};

pub(super) fn fill(template: &str, values: &Map) -> Result<String> {
    let mut filled = String::with_capacity(template.len());
    let mut rest = template;
    while let Some((plain, brace, after)) = split_at_brace(rest) {
        filled.push_str(plain);
        if brace == '{'
            && let Some((hole, '}', after)) = split_at_brace(after)
            && let Some(value) = value_of(hole, values)?
        {
            room::push_text(&mut filled, &ops::display(&value))?;
            rest = after;
        } else {
            filled.push(brace);
            rest = after.strip_prefix(brace).unwrap_or(after);
        }
    }
    filled.push_str(rest);
    Ok(filled)
}

/// The text before the first brace, that brace, and the text after it.
fn split_at_brace(text: &str) -> Option<(&str, char, &str)> {
    let (before, rest) = text.split_at_checked(memchr::memchr2(b'{', b'}', text.as_bytes())?)?;
    let mut after = rest.chars();
    Some((before, after.next()?, after.as_str()))
}

/// `None` if what stands between the braces is no hole, as in a pattern, a style sheet or JSON.
fn value_of(hole: &str, values: &Map) -> Result<Option<Value>> {
    if let Some(value) = values.get_str(hole) {
        return Ok(Some(value.clone()));
    }
    if !hole.split('.').all(is_name) {
        return Ok(None);
    }
    let no_value = || Error::new(format!("fmt: no value for {{{hole}}}"));
    let (first, path) = hole.split_once('.').ok_or_else(no_value)?;
    let Some(root) = values.get_str(first) else { return Ok(None) };
    let step = |value: Value, key| value.to_map()?.get_str(key).cloned();
    path.split('.').try_fold(root.clone(), step).map(Some).ok_or_else(no_value)
}

fn is_name(text: &str) -> bool {
    let mut characters = text.chars();
    characters.next().is_some_and(|first| first.is_alphabetic() || first == '_')
        && characters.all(|next| next.is_alphanumeric() || next == '_')
}
