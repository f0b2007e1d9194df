//! The tests that the arms of a `match` are made of.

use super::tables::Literal;
use crate::error::Result;
use crate::ops;
use crate::value::{Constructor, List, Map, Native, Text, Value};

/// The key that names an enum value's variant.
pub(super) const TAG: &str = "__variant";

#[inline(always)]
pub(super) fn is_list_of(value: &Value, length: i32, or_more: bool) -> bool {
    let length = length as usize;
    matches!(value, Value::List(list) if list.len() == length || or_more && list.len() > length)
}

pub(super) fn rest(list: &Value, before: u16, after: u16) -> Value {
    let Value::List(list) = list else { return Value::Nothing };
    let between = list.get(before.into()..list.len().saturating_sub(after.into()));
    between.unwrap_or_default().iter().cloned().collect::<List>().into()
}

#[inline]
pub(super) fn has_key(map: &Value, key: &Literal) -> bool {
    match map {
        Value::Map(map) => key.position_in(map).is_some(),
        Value::Module(module) => module.get(&key.text).is_some(),
        _ => false,
    }
}

/// Whether the value is of the variant that `pattern` holds, or else equals `pattern`.
#[inline(never)]
pub(super) fn is_variant(value: &Value, pattern: &Value) -> Result<bool> {
    let wanted = match pattern {
        Value::Map(map) if map.len() == 1 => tag_of(map),
        other => variant_constructor(other).map(|constructor| &constructor.name),
    };
    match wanted {
        Some(_) => Ok(matches!(value, Value::Map(map) if tag_of(map) == wanted)),
        None => ops::equals(value, pattern),
    }
}

/// The fields of a value that has just the keys that the variant's constructor gives.
#[inline(always)]
pub(super) fn fields<'a>(value: &'a Value, variant: &Value) -> Option<&'a [Value]> {
    let keys = &variant_constructor(variant)?.keys;
    match value {
        Value::Map(map) if map.has_shape(keys) => map.slots().get(1..),
        _ => None,
    }
}

/// One field of a value that is of the variant. The pattern names `count` of them.
#[inline(never)]
pub(super) fn field(value: &Value, variant: &Value, position: u16, count: u16) -> Result<Value> {
    let keys = variant_constructor(variant).and_then(|it| it.keys.names().get(1..));
    let keys = keys.unwrap_or_default();
    if keys.len() != usize::from(count) {
        fail!("the pattern names {count} field(s), but the variant has {}", keys.len());
    }
    match keys.get(usize::from(position)) {
        Some(key) => super::access::field(value, key),
        None => Ok(Value::Nothing),
    }
}

#[inline]
fn variant_constructor(value: &Value) -> Option<&Constructor> {
    match value {
        Value::Native(native) => match &**native {
            Native::Constructor(constructor) if constructor.is_variant => Some(constructor),
            _ => None,
        },
        _ => None,
    }
}

#[inline]
fn tag_of(map: &Map) -> Option<&Text> {
    // A constructor puts it first.
    let is_first = map.key_in(0).is_some_and(|key| key.as_str() == TAG);
    if is_first { map.slots().first() } else { map.get_str(TAG) }?.as_text()
}
