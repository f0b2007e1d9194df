//! The map of options that both builtins take as their second argument.

use crate::builtins::Args;
use crate::error::{Error, Result};
use crate::ops::excerpt;
use crate::value::{Map, Text, Value};

pub(super) struct Options {
    builtin: &'static str,
    given: Map,
}

impl Options {
    pub(super) fn of(args: &Args, known: &[&str]) -> Result<Self> {
        let builtin = args.name();
        let given = if args.get(1).is_nothing() { Map::new() } else { args.map(1)? };
        if let Some(unknown) = given.keys().iter().find(|name| !known.contains(&name.as_str())) {
            let (unknown, known) = (excerpt(unknown), known.join(", "));
            fail!("{builtin}: unknown option {unknown}; the options are {known}");
        }
        Ok(Self { builtin, given })
    }

    /// An option, if it was given. `read` gives `None` for a value that is not the `expected`.
    pub(super) fn get<T>(
        &self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong =
            || Error::new(format!("{}: the option '{name}' must be {expected}", self.builtin));
        self.given.get_str(name).map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>> {
        self.get(name, "true or false", Value::as_bool)
    }

    pub(super) fn texts(&self, name: &str) -> Result<Option<Vec<Text>>> {
        self.get(name, "a list of texts", |value| match value {
            Value::List(items) => items.iter().map(|item| item.as_text().cloned()).collect(),
            _ => None,
        })
    }

    pub(super) fn delimiter(&self) -> Result<u8> {
        let expected = "one ASCII character, other than a quote or a line end";
        let given = self.get("delimiter", expected, |value| match value.as_str()?.as_bytes() {
            [b'"' | b'\r' | b'\n'] => None,
            &[delimiter] => Some(delimiter),
            _ => None,
        });
        Ok(given?.unwrap_or(b','))
    }
}
