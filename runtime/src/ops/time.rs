//! `+ - * /` on dates, datetimes and durations.

use super::{Number, unsupported};
use crate::error::Result;
use crate::time::{Time, date_after};
use crate::value::Value;

#[cold]
pub(super) fn add(left: &Value, right: &Value) -> Result<Value> {
    Ok(match Time::of(left).zip(Time::of(right)) {
        Some((Time::Date(date), Time::Duration(more))) => date_after(*date, *more)?.into(),
        Some(
            (Time::Datetime(datetime), Time::Duration(more))
            | (Time::Duration(more), Time::Datetime(datetime)),
        ) => datetime.after(*more)?.into(),
        Some((Time::Duration(duration), Time::Duration(more))) => duration.plus(*more)?.into(),
        _ => return Err(unsupported(left, "+", right)),
    })
}

#[cold]
pub(super) fn subtract(left: &Value, right: &Value) -> Result<Value> {
    match Time::of(left).zip(Time::of(right)) {
        Some((end, start)) if end.is_same_type(start) => {
            end.position().minus(start.position()).map(Value::from)
        }
        Some((_, Time::Duration(less))) => add(left, &less.times(Number::Int(-1))?.into()),
        _ => Err(unsupported(left, "-", right)),
    }
}

#[cold]
pub(super) fn multiply(left: &Value, right: &Value) -> Result<Value> {
    let operands = |time, number| Time::of(time).zip(Number::of(number));
    match operands(left, right).or(operands(right, left)) {
        Some((Time::Duration(duration), factor)) => duration.times(factor).map(Value::from),
        _ => Err(unsupported(left, "*", right)),
    }
}

#[cold]
pub(super) fn divide(left: &Value, right: &Value) -> Result<Value> {
    match (Time::of(left), Time::of(right), Number::of(right)) {
        (Some(Time::Duration(duration)), Some(Time::Duration(unit)), _) => {
            duration.in_units_of(*unit).map(Value::from)
        }
        (Some(Time::Duration(duration)), _, Some(divisor)) => {
            duration.divided_by(divisor).map(Value::from)
        }
        _ => Err(unsupported(left, "/", right)),
    }
}
