//! The kinds of option that both builtins take.

use crate::builtins::Options;
use crate::error::Result;
use crate::value::{Text, Value};

pub(super) fn flag(options: &Options, key: &str) -> Result<Option<bool>> {
    options.parsed(key, "true or false", Value::as_bool)
}

pub(super) fn texts(options: &Options, key: &str) -> Result<Option<Vec<Text>>> {
    options.parsed(key, "a list of texts", |value| match value {
        Value::List(items) => items.iter().map(|item| item.as_text().cloned()).collect(),
        _ => None,
    })
}

pub(super) fn delimiter(options: &Options) -> Result<Option<u8>> {
    let expected = "one ASCII character, other than a quote or a line end";
    options.parsed("delimiter", expected, |value| match value.as_str()?.as_bytes() {
        [b'"' | b'\r' | b'\n'] => None,
        &[delimiter] => Some(delimiter),
        _ => None,
    })
}
