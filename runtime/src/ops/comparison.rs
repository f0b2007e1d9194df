//! `==`, `<` and its kin, and `in`.
//!
//! Invariant: a container is compared item by item even with itself, because NaN and tasks are
//! unequal to everything.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Number, map_key, mixed_decimal_and_float, unsupported};
use crate::error::Result;
use crate::value::{Module, Value};

#[inline]
pub(crate) fn equals(left: &Value, right: &Value) -> Result<bool> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Ok(left == right),
        (Value::Int(left), Value::Int(right)) => Ok(left == right),
        (Value::Nothing, other) | (other, Value::Nothing) => Ok(other.is_nothing()),
        _ => Equality::default().decide(left, right),
    }
}

/// The order that `<`, `<=`, `>` and `>=` test; `None` if either side is NaN.
pub(crate) fn compare(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    if let (Value::Text(left), Value::Text(right)) = (left, right) {
        // UTF-8 sorts by code point.
        return Ok(Some(left.as_str().cmp(right)));
    }
    match (Number::of(left), Number::of(right)) {
        (Some(left), Some(right)) => left.compare(right),
        _ => Err(unsupported(left, "compared with", right)),
    }
}

pub(crate) fn is_in(item: &Value, container: &Value) -> Result<bool> {
    Ok(match (item, container) {
        (_, Value::List(list)) => {
            for candidate in list.iter() {
                if equals(candidate, item)? {
                    return Ok(true);
                }
            }
            false
        }
        (Value::Text(key), Value::Map(map)) => map.position(key).is_some(),
        (_, Value::Map(map)) => map_key(item).is_ok_and(|key| map.position(&key).is_some()),
        (_, Value::Module(module)) => map_key(item).is_ok_and(|key| module.get(&key).is_some()),
        (Value::Text(piece), Value::Text(text)) => text.contains(piece.as_str()),
        (Value::Bytes(run), Value::Bytes(bytes)) => memchr::memmem::find(bytes, run).is_some(),
        (Value::Int(byte), Value::Bytes(bytes)) => {
            u8::try_from(*byte).is_ok_and(|byte| bytes.contains(&byte))
        }
        _ => return Err(unsupported(item, "in", container)),
    })
}

/// One comparison under way. It allocates only when a container holds another.
#[derive(Default)]
struct Equality {
    /// Containers whose items are still to be compared.
    pending: Vec<(Value, Value)>,
    /// Modules already opened side by side. A module can hold itself, so each pair is opened once.
    modules: Vec<(*const Module, *const Module)>,
    /// A decimal met a float. That is an error only if nothing else differs.
    mixed: bool,
}

impl Equality {
    fn decide(mut self, left: &Value, right: &Value) -> Result<bool> {
        let mut equal =
            if is_container(left) { self.open(left, right) } else { self.meet(left, right) };
        while equal && let Some((left, right)) = self.pending.pop() {
            equal = self.open(&left, &right);
        }
        if equal && self.mixed { Err(mixed_decimal_and_float()) } else { Ok(equal) }
    }

    /// Whether two containers may be equal, going by what they hold directly.
    fn open(&mut self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::List(left), Value::List(right)) => {
                return left.len() == right.len()
                    && left.iter().zip(right.iter()).all(|(left, right)| self.meet(left, right));
            }
            (Value::Module(left), Value::Module(right)) => {
                let pair = (Rc::as_ptr(left), Rc::as_ptr(right));
                if self.modules.contains(&pair) {
                    return true;
                }
                self.modules.push(pair);
            }
            _ => {}
        }
        let (Some(left), Some(right)) = (left.to_map(), right.to_map()) else { return false };
        left.len() == right.len()
            && left.iter().all(|(key, left)| right.get(key).is_some_and(|it| self.meet(left, it)))
    }

    /// Whether two values may be equal. Containers are put off until later.
    #[inline]
    fn meet(&mut self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Nothing, Value::Nothing) => true,
            (Value::Text(left), Value::Text(right)) => left == right,
            (Value::Bytes(left), Value::Bytes(right)) => left == right,
            _ if is_container(left) && is_container(right) => {
                self.pending.push((left.clone(), right.clone()));
                true
            }
            _ => match (numeric(left), numeric(right)) {
                (Some(left), Some(right)) => {
                    let order = left.compare(right);
                    self.mixed |= order.is_err();
                    matches!(order, Ok(Some(Ordering::Equal)) | Err(_))
                }
                _ => false,
            },
        }
    }
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Map(_) | Value::Module(_))
}

/// For `==` alone, the bools are one and zero.
fn numeric(value: &Value) -> Option<Number<'_>> {
    Number::of(value).or_else(|| value.as_bool().map(|truth| Number::Int(truth.into())))
}
