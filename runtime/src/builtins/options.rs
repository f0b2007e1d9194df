//! Options that are given as a map.

use synsema_bytecode::escape::visible;

use super::Args;
use crate::error::{Error, Result};
use crate::ops;
use crate::value::{Map, Value};

/// A map of options. A misspelt key is an error, since ignoring it would change what happens.
pub(super) struct Options<'a> {
    args: &'a Args<'a>,
    given: Map,
}

impl<'a> Options<'a> {
    pub(super) fn read(args: &'a Args<'a>, position: usize, known: &[&str]) -> Result<Self> {
        Self::read_refusing(args, position, known, &[])
    }

    /// The same, for a builtin to which other toolchains give options that are `unsupported` here.
    pub(super) fn read_refusing(
        args: &'a Args<'a>,
        position: usize,
        known: &[&str],
        unsupported: &[&str],
    ) -> Result<Self> {
        let given = if args.get(position).is_nothing() { Map::new() } else { args.map(position)? };
        let builtin = args.name();
        let mut keys = given.keys().iter().map(|key| key.as_str());
        match keys.find(|key| !known.contains(key)) {
            None => {}
            Some(key) if unsupported.contains(&key) => {
                fail!("{builtin}: the option '{key}' is not supported")
            }
            Some(key) => {
                fail!("{builtin}: unknown option '{}'; use {}", visible(key), known.join(", "))
            }
        }
        Ok(Self { args, given })
    }

    pub(super) fn get(&self, key: &str) -> &Value {
        self.given.get_str(key).unwrap_or(&Value::Nothing)
    }

    /// An option, if its key is there. `parse` gives `None` for a value that is not the `expected`.
    pub(super) fn parsed<T>(
        &self,
        key: &str,
        expected: &str,
        parse: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong =
            || Error::new(format!("{}: the option '{key}' must be {expected}", self.args.name()));
        self.given.get_str(key).map(|value| parse(value).ok_or_else(wrong)).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<bool> {
        match self.get(key) {
            Value::True => Ok(true),
            Value::False | Value::Nothing => Ok(false),
            other => {
                fail!("{}: '{key}' must be a bool, got {}", self.args.name(), other.type_name())
            }
        }
    }

    pub(super) fn count(&self, key: &str) -> Result<Option<u64>> {
        count(self.args, key, self.get(key), 0)
    }
}

/// A whole number of lines, bytes or matches, unless it was left out.
pub(super) fn count(args: &Args, name: &str, value: &Value, least: u64) -> Result<Option<u64>> {
    if value.is_nothing() {
        return Ok(None);
    }
    match ops::index(value).map(u64::try_from) {
        Ok(Ok(count)) if count >= least => Ok(Some(count)),
        _ => fail!("{}: '{name}' must be an integer of at least {least}", args.name()),
    }
}
