//! Walking a collection or a range with `each`.

use crate::builtins::collections;
use crate::error::Result;
use crate::value::{Text, Value};

pub(super) fn check_collection(collection: &mut Value) -> Result<()> {
    match collection {
        Value::List(_) | Value::Map(_) | Value::Text(_) | Value::Bytes(_) => {}
        Value::Module(module) => *collection = module.snapshot().into(),
        other => fail!("Cannot iterate over {}", other.type_name()),
    }
    Ok(())
}

/// The item at a position, and the position after it. In a text, positions count bytes.
#[inline(always)]
pub(super) fn next_item(collection: &Value, position: &Value) -> Option<(Value, usize)> {
    let &Value::Int(position) = position else { return None };
    let position = position as usize;
    match collection {
        Value::List(list) => Some((list.get(position)?.clone(), position + 1)),
        other => next_of_other(other, position),
    }
}

#[inline(never)]
fn next_of_other(collection: &Value, position: usize) -> Option<(Value, usize)> {
    match collection {
        Value::Map(map) => {
            let (key, slot) = map.key_from(position)?;
            Some((key.clone().into(), slot + 1))
        }
        Value::Bytes(bytes) => Some((i64::from(*bytes.get(position)?).into(), position + 1)),
        Value::Text(text) => {
            let character = text.get(position..)?.chars().next()?;
            Some((Text::from(character).into(), position + character.len_utf8()))
        }
        _ => None,
    }
}

/// Turns the start, the end and perhaps the step into integers, by the rules of `range`.
pub(super) fn check_range(bounds: &mut [Value]) -> Result<()> {
    for bound in &mut *bounds {
        if !matches!(bound, Value::Int(_)) {
            *bound = collections::range_bound(bound)?.into();
        }
    }
    if let [_, _, Value::Int(0)] = bounds {
        fail!("range: 'step' must not be zero");
    }
    Ok(())
}

#[inline(always)]
pub(super) fn next_in_range(bounds: &mut [Value]) -> Option<i64> {
    let [Value::Int(next), Value::Int(end), Value::Int(step)] = bounds else { return None };
    let number = *next;
    // A step past the largest integer is past the end too.
    *next = number.checked_add(*step).unwrap_or(*end);
    (if *step > 0 { number < *end } else { number > *end }).then_some(number)
}
