//! `==`, `<` and its kin, and `in`.
//!
//! Invariant: a container is compared item by item even with itself, because NaN and tasks are
//! unequal to everything.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::{Number, map_key, mixed_decimal_and_float, unsupported};
use crate::error::Result;
use crate::value::Value;

/// A comparison meets this many pairs of containers before it starts to remember them.
const PAIRS_UNREMEMBERED: usize = 1024;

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
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Ok(Some(left.order(right))),
        (Value::Int(left), Value::Int(right)) => Ok(Some(left.cmp(right))),
        _ => compare_others(left, right),
    }
}

#[inline(never)]
fn compare_others(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    match (Number::of(left), Number::of(right)) {
        (Some(left), Some(right)) => left.compare(right),
        _ => match (left, right) {
            (Value::Time(left), Value::Time(right)) => left.compare(right).map(Some),
            _ => Err(unsupported(left, "compared with", right)),
        },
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
        (Value::Text(key), Value::Map(map)) => map.contains_key(key),
        (_, Value::Map(map)) => map_key(item).is_ok_and(|key| map.contains_key(&key)),
        (_, Value::Module(module)) => map_key(item).is_ok_and(|key| module.get(&key).is_some()),
        (Value::Text(piece), Value::Text(text)) => text.includes(piece),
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
    pairs_met: usize,
    /// The addresses of pairs that have been put off. Sharing gives a small value exponentially
    /// many paths, and a module can hold itself, so such a pair is opened once.
    remembered: HashSet<(usize, usize), FixedState>,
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
        if let (Value::List(left), Value::List(right)) = (left, right) {
            return left.len() == right.len()
                && left.iter().zip(right.iter()).all(|(left, right)| self.meet(left, right));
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
            (Value::Time(left), Value::Time(right)) => left.equals(right),
            (Value::Secret(secret), other) | (other, Value::Secret(secret)) => secret.equals(other),
            _ if is_container(left) && is_container(right) => {
                self.put_off(left, right);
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

    fn put_off(&mut self, left: &Value, right: &Value) {
        self.pairs_met += 1;
        let repeated = self.pairs_met > PAIRS_UNREMEMBERED
            && (identity(left).zip(identity(right))).is_some_and(|(left, right)| {
                (left.shared || right.shared)
                    && !self.remembered.insert((left.address, right.address))
            });
        if !repeated {
            self.pending.push((left.clone(), right.clone()));
        }
    }
}

/// Which container a value is, and whether a second path may lead to it.
struct Identity {
    address: usize,
    shared: bool,
}

fn identity(value: &Value) -> Option<Identity> {
    let (address, shared) = match value {
        Value::List(list) => (list.address(), list.is_shared()),
        Value::Map(map) => (map.address(), map.is_shared()),
        Value::Module(module) => (Rc::as_ptr(module).addr(), true),
        _ => return None,
    };
    Some(Identity { address, shared })
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Map(_) | Value::Module(_))
}

/// For `==` alone, the bools are one and zero.
fn numeric(value: &Value) -> Option<Number<'_>> {
    Number::of(value).or_else(|| value.as_bool().map(|truth| Number::Int(truth.into())))
}
