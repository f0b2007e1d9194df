//! What a `set` does once it has reached its place.

use synsema_bytecode::code::Change;

use super::leftovers::is_costly_to_write;
use super::unwind::damaged;
use crate::error::Result;
use crate::ops;
use crate::value::Value;

/// Makes the change, or gives `false` if that would copy much and `may_copy` is not set.
#[inline(always)]
pub(super) fn apply(
    change: Change,
    place: &mut Value,
    operands: &mut [Value],
    may_copy: bool,
) -> Result<bool> {
    let (appends, operands) = match (change, operands) {
        (Change::Replace, [value]) => {
            place.set(value.take());
            return Ok(true);
        }
        (Change::Append | Change::Add, operands) => (change == Change::Append, operands),
        (Change::AppendToFirst | Change::AddToFirst, [first, rest @ ..]) => {
            let appends = change == Change::AppendToFirst;
            // An unbound first operand has been found to be the place's own value.
            if place.is(first) {
                first.set(Value::Unbound);
            } else if !matches!(first, Value::Unbound) {
                extend(first, appends, rest)?;
                place.set(first.take());
                return Ok(true);
            }
            (appends, rest)
        }
        _ => return Err(damaged()),
    };
    if !may_copy && is_costly_to_write(place) {
        return Ok(false);
    }
    extend(place, appends, operands).map(|()| true)
}

/// Fails as [`apply`] would on these operands, and changes none of them.
pub(super) fn check_update(change: Change, operands: &[Value]) -> Result<()> {
    let [first, added @ ..] = operands else { return Err(damaged()) };
    // Only the type of these three decides, so an empty one spares the copy.
    let mut trial = match first {
        Value::List(_) => Vec::<Value>::new().into(),
        Value::Text(_) => "".into(),
        Value::Bytes(_) => Vec::<u8>::new().into(),
        other => other.clone(),
    };
    match change {
        Change::AppendToFirst => append_to(&mut trial, Value::Nothing),
        Change::AddToFirst => add_to(&mut trial, added),
        Change::Replace | Change::Append | Change::Add => Err(damaged()),
    }
}

#[inline(always)]
fn extend(place: &mut Value, appends: bool, operands: &mut [Value]) -> Result<()> {
    match (place, operands) {
        (place, [item]) if appends => append_to(place, item.take()),
        (Value::Int(total), [Value::Int(more)]) if let Some(sum) = total.checked_add(*more) => {
            *total = sum;
            Ok(())
        }
        (place @ &mut Value::Float(total), [Value::Float(more)]) => {
            place.set((total.get() + more.get()).into());
            Ok(())
        }
        (place, operands) => add_to(place, operands),
    }
}

#[inline]
pub(super) fn append_to(place: &mut Value, item: Value) -> Result<()> {
    match place {
        Value::List(list) => list.make_mut().push(item),
        other => fail!("append: 'list' must be a list, got {}", other.name_in_mismatch()),
    }
    Ok(())
}

/// Adds in place where that cannot fail, and otherwise on a copy.
pub(super) fn add_to(place: &mut Value, operands: &[Value]) -> Result<()> {
    if let [operand] = operands {
        return ops::add_assign(place, operand);
    }
    let cannot_fail = operands.iter().all(|operand| {
        matches!(
            (&*place, operand),
            (Value::Text(_), Value::Text(_))
                | (Value::List(_), Value::List(_))
                | (Value::Bytes(_), Value::Bytes(_))
        ) || matches!(place, Value::Text(_)) && ops::joins_text(operand)
    });
    let first = if cannot_fail { place.take() } else { place.clone() };
    place.set(operands.iter().try_fold(first, ops::add)?);
    Ok(())
}
