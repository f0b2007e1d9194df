//! Conversion and type tests.
//!
//! Invariant: a fallback stands in for a value that does not convert, never for a call that is
//! wrongly written.

pub(super) mod numeral;

use data_encoding::HEXLOWER;
use num_traits::ToPrimitive;
use synsema_bytecode::catalog::ConvertBuiltin;

use super::Args;
use crate::error::{Error, Result};
use crate::ops::{self, Number};
use crate::value::Value;

pub(super) fn call(id: ConvertBuiltin, args: &mut Args) -> Result<Value> {
    let x = args.get(0);
    Ok(match id {
        ConvertBuiltin::Text => ops::display(x).into(),
        ConvertBuiltin::Number => or_fallback(to_float(x, numeral::number), args.given(1))?,
        ConvertBuiltin::Float => or_fallback(to_float(x, numeral::float), args.given(1))?,
        ConvertBuiltin::Int => int(args)?,
        ConvertBuiltin::Decimal => or_fallback(to_decimal(x), args.given(1))?,
        ConvertBuiltin::Hex => hex(args)?.into(),
        ConvertBuiltin::TypeOf => x.type_name().into(),
        ConvertBuiltin::IsInteger => matches!(x, Value::Int(_) | Value::Big(_)).into(),
        ConvertBuiltin::IsDecimal => matches!(x, Value::Decimal(_)).into(),
        ConvertBuiltin::IsText => matches!(x, Value::Text(_)).into(),
        ConvertBuiltin::IsList => matches!(x, Value::List(_)).into(),
        ConvertBuiltin::IsMap => matches!(x, Value::Map(_) | Value::Module(_)).into(),
        ConvertBuiltin::IsBytes => matches!(x, Value::Bytes(_)).into(),
        ConvertBuiltin::IsArray | ConvertBuiltin::IsComplex => Value::False,
    })
}

fn or_fallback(converted: Result<Value>, fallback: Option<&Value>) -> Result<Value> {
    converted.or_else(|error| fallback.cloned().ok_or(error))
}

fn to_float(x: &Value, read: fn(&str) -> numeral::Reading) -> Result<Value> {
    let converted = match (x, Number::of(x)) {
        (_, Some(number)) => Ok(number.to_float().into()),
        (Value::True | Value::False, _) => Ok(f64::from(x.is_truthy()).into()),
        (Value::Text(text), _) => read(text.trim()),
        _ => Err("it takes a number, a decimal, a bool or text"),
    };
    converted.map_err(|reason| cannot_convert(x, "a number", reason))
}

fn int(args: &Args) -> Result<Value> {
    let fallback = match (args.given(1), args.named("fallback")) {
        (Some(_), Some(_)) => fail!("int: the fallback is given twice"),
        (Some(f), None) if let Some(base) = as_base(f) => {
            fail!("int: {base} looks like a base; write `base = {base}` or `fallback = {base}`")
        }
        (positional, named) => positional.or(named),
    };
    let base = match args.named("base").map(as_base) {
        Some(None) => fail!("int: 'base' must be an integer from 2 to 36"),
        base => base.flatten(),
    };
    or_fallback(to_integer(args.get(0), base), fallback)
}

fn as_base(value: &Value) -> Option<u32> {
    Number::of(value)?.to_whole()?.to_u32().filter(|base| (2..=36).contains(base))
}

fn to_integer(x: &Value, base: Option<u32>) -> Result<Value> {
    let converted = match (x, Number::of(x)) {
        (Value::Text(text), _) => numeral::integer(text.trim(), base),
        _ if base.is_some() => Err("a base applies only to text"),
        (Value::Int(_) | Value::Big(_), _) => Ok(x.clone()),
        (_, Some(number)) => match number.to_whole() {
            Some(whole) => Ok(whole.into_owned().into()),
            None => Err("it is not a whole number; use round, floor or ceil"),
        },
        _ => Err("it takes a number, a decimal or text"),
    };
    converted.map_err(|reason| cannot_convert(x, "an integer", reason))
}

fn to_decimal(x: &Value) -> Result<Value> {
    let converted = match (x, Number::of(x)) {
        (Value::Float(_), _) => Err("a float is not exact; pass the digits as text"),
        (_, Some(number)) => Ok(number.to_decimal()?.into_owned().into()),
        (Value::Text(text), _) => numeral::decimal(text.trim()),
        _ => Err("it takes an integer, a decimal or text"),
    };
    converted.map_err(|reason| cannot_convert(x, "a decimal", reason))
}

fn hex(args: &Args) -> Result<String> {
    match args.get(0) {
        Value::Bytes(bytes) => Ok(format!("0x{}", HEXLOWER.encode(bytes))),
        x if Number::of(x).is_some_and(|number| number.sign().is_lt()) => {
            Err(args.invalid(0, "must not be negative"))
        }
        Value::Int(number) => Ok(format!("{number:#x}")),
        Value::Big(number) => Ok(format!("{:#x}", **number)),
        _ => Err(args.mismatch(0, "an integer or bytes")),
    }
}

#[cold]
fn cannot_convert(x: &Value, target: &str, reason: &str) -> Error {
    let mut shown = String::new();
    match x {
        Value::Text(text) => shown = ops::excerpt(text),
        Value::Float(_) | Value::Decimal(_) => ops::write_display(&mut shown, x),
        other => shown.push_str(other.type_name()),
    }
    Error::new(format!("Cannot convert {shown} to {target}: {reason}"))
}
