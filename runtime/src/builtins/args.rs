//! The arguments of one call of a builtin.
//!
//! Invariant: the count and the names were checked against the catalog before a body sees them, and
//! a parameter that goes by position or by name is at its position either way.

use num_traits::{Signed, ToPrimitive};
use synsema_bytecode::catalog::Builtin;

use crate::error::{Error, Result};
use crate::ops::Number;
use crate::value::{List, Map, Text, Value};

pub(crate) struct Args<'a> {
    builtin: Builtin,
    positional: &'a mut [Value],
    named: &'a [(Text, Value)],
}

impl<'a> Args<'a> {
    #[inline]
    pub(crate) fn new(
        builtin: Builtin,
        positional: &'a mut [Value],
        named: &'a [(Text, Value)],
    ) -> Self {
        Self { builtin, positional, named }
    }

    /// The builtin's name, for messages.
    pub(crate) fn name(&self) -> &'static str {
        self.builtin.entry().name
    }

    /// The call as it could be written. Secrets print as their placeholders.
    pub(super) fn outline(&self) -> String {
        let shown = |value: &Value| match value {
            Value::Text(text) => format!("{:?}", text.as_str()),
            other => crate::ops::display(other).to_string(),
        };
        let named =
            self.named.iter().map(|(name, it)| format!("{} = {}", name.as_str(), shown(it)));
        let all: Vec<_> = self.positional.iter().map(shown).chain(named).collect();
        format!("{}({})", self.name(), all.join(", "))
    }

    /// The positional arguments.
    #[inline]
    pub(crate) fn all(&self) -> &[Value] {
        self.positional
    }

    /// The argument at a position, unless it was left out. An explicit `nothing` counts as given.
    #[inline]
    pub(crate) fn given(&self, position: usize) -> Option<&Value> {
        self.positional.get(position).filter(|value| !matches!(value, Value::Unbound))
    }

    /// The argument at a position; `nothing` if it was left out.
    #[inline]
    pub(crate) fn get(&self, position: usize) -> &Value {
        self.given(position).unwrap_or(&Value::Nothing)
    }

    /// Moves an argument out, so that a list or map that nothing else holds is changed in place.
    #[inline]
    pub(crate) fn take(&mut self, position: usize) -> Value {
        match self.positional.get_mut(position) {
            None | Some(Value::Unbound) => Value::Nothing,
            Some(value) => value.take(),
        }
    }

    /// An argument that goes by name only.
    pub(crate) fn named(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(given, _)| **given == *name).map(|(_, value)| value)
    }

    #[inline]
    pub(crate) fn text(&self, position: usize) -> Result<&Text> {
        match self.get(position) {
            Value::Text(text) => Ok(text),
            _ => Err(self.mismatch(position, "text")),
        }
    }

    /// A text, unless it is `nothing` or left out.
    pub(crate) fn optional_text(&self, position: usize) -> Result<Option<&str>> {
        (!self.get(position).is_nothing())
            .then(|| self.text(position).map(Text::as_str))
            .transpose()
    }

    #[inline]
    pub(crate) fn list(&self, position: usize) -> Result<&List> {
        match self.get(position) {
            Value::List(list) => Ok(list),
            _ => Err(self.mismatch(position, "a list")),
        }
    }

    pub(crate) fn bytes(&self, position: usize) -> Result<&[u8]> {
        match self.get(position) {
            Value::Bytes(bytes) => Ok(bytes),
            _ => Err(self.mismatch(position, "bytes")),
        }
    }

    /// Bytes, or the UTF-8 of a text.
    pub(crate) fn content(&self, position: usize) -> Result<&[u8]> {
        match self.get(position) {
            Value::Text(text) => Ok(text.as_bytes()),
            Value::Bytes(bytes) => Ok(bytes),
            _ => Err(self.mismatch(position, "text or bytes")),
        }
    }

    pub(crate) fn map(&self, position: usize) -> Result<Map> {
        self.get(position).to_map().ok_or_else(|| self.mismatch(position, "a map"))
    }

    /// Moves a list out; see [`Args::take`].
    #[inline]
    pub(crate) fn take_list(&mut self, position: usize) -> Result<List> {
        let list = self.list(position)?.clone();
        self.take(position).discard();
        Ok(list)
    }

    /// Moves a map out; see [`Args::take`].
    pub(crate) fn take_map(&mut self, position: usize) -> Result<Map> {
        let map = self.map(position)?;
        self.take(position).discard();
        Ok(map)
    }

    /// An integer that fits 64 bits, and no float.
    pub(crate) fn int(&self, position: usize) -> Result<i64> {
        match self.get(position) {
            Value::Int(number) => Ok(*number),
            Value::Big(_) => Err(self.invalid(position, "must be an integer that fits 64 bits")),
            _ => Err(self.mismatch(position, "an integer")),
        }
    }

    /// An integer that is not negative, and no float. One too large to be a size is held at the
    /// largest.
    pub(crate) fn natural(&self, position: usize) -> Result<usize> {
        match Number::of(self.get(position)).and_then(Number::as_integer) {
            None => Err(self.mismatch(position, "an integer")),
            Some(number) if number.is_negative() => {
                Err(self.invalid(position, "must not be negative"))
            }
            Some(number) => Ok(number.to_usize().unwrap_or(usize::MAX)),
        }
    }

    /// A number or a decimal.
    #[inline]
    pub(crate) fn number(&self, position: usize) -> Result<Number<'_>> {
        Number::of(self.get(position)).ok_or_else(|| self.mismatch(position, "a number"))
    }

    /// The error for an argument of the wrong type: `upper: 's' must be text, got list`.
    #[cold]
    pub(crate) fn mismatch(&self, position: usize, expected: &str) -> Error {
        let got = self.get(position).name_in_mismatch();
        self.invalid(position, &format!("must be {expected}, got {got}"))
    }

    /// An error about one argument: `chunk: 'size' must be at least 1`.
    #[cold]
    pub(crate) fn invalid(&self, position: usize, fault: &str) -> Error {
        let parameters = self.builtin.entry().parameters().filter(|each| each.by_position);
        let parameter = parameters.take(position + 1).last().map_or("argument", |each| each.name);
        Error::new(format!("{}: '{parameter}' {fault}", self.name()))
    }
}
