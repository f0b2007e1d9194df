//! Canonical JSON (RFC 8785).
//!
//! Invariant: the RFC's numbers are floats, so a number that a float would alter is refused, and
//! two amounts never share one signature.

use bigdecimal::BigDecimal;

use super::Unwritable::{self, NotCanonical};
use crate::ops;
use crate::value::{Map, Value};

const MAX_DEPTH: usize = 64;
const MAX_EXACT_INTEGER: u64 = 1 << f64::MANTISSA_DIGITS;

pub(super) fn encode(value: &Value) -> Result<String, Unwritable> {
    let mut json = String::new();
    write(&mut json, value, 0)?;
    Ok(json)
}

fn write(json: &mut String, value: &Value, depth: usize) -> Result<(), Unwritable> {
    if depth > MAX_DEPTH {
        return Err(NotCanonical("a value inside more than 64 containers"));
    }
    match value {
        Value::Nothing | Value::Unbound | Value::Cell(_) => json.push_str("null"),
        Value::True => json.push_str("true"),
        Value::False => json.push_str("false"),
        Value::Int(number) if number.unsigned_abs() <= MAX_EXACT_INTEGER => {
            write_number(json, *number as f64)?;
        }
        Value::Int(_) | Value::Big(_) => return Err(NotCanonical("an integer beyond 2^53")),
        Value::Float(number) => write_number(json, number.get())?,
        Value::Decimal(number) => write_number(json, decimal_as_float(number)?)?,
        Value::Text(text) => ops::write_quoted(json, text),
        Value::Time(time) => ops::write_quoted(json, &time.to_string()),
        Value::Bytes(_) => return Err(NotCanonical("a bytes value")),
        Value::Secret(secret) => return Err(Unwritable::Secret(secret.to_string())),
        Value::Closure(_) | Value::Native(_) => return Err(Unwritable::Task),
        Value::Map(map) => write_map(json, map, depth)?,
        Value::Module(module) => write_map(json, &module.snapshot(), depth)?,
        Value::List(list) => {
            json.push('[');
            for (position, item) in list.iter().enumerate() {
                json.push_str(if position == 0 { "" } else { "," });
                write(json, item, depth + 1)?;
            }
            json.push(']');
        }
    }
    Ok(())
}

fn write_map(json: &mut String, map: &Map, depth: usize) -> Result<(), Unwritable> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by(|(left, _), (right, _)| left.encode_utf16().cmp(right.encode_utf16()));
    json.push('{');
    for (position, (key, value)) in entries.into_iter().enumerate() {
        json.push_str(if position == 0 { "" } else { "," });
        ops::write_quoted(json, key);
        json.push(':');
        write(json, value, depth + 1)?;
    }
    json.push('}');
    Ok(())
}

fn write_number(json: &mut String, number: f64) -> Result<(), Unwritable> {
    if !number.is_finite() {
        return Err(NotCanonical("NaN or infinity"));
    }
    json.push_str(ryu_js::Buffer::new().format(number));
    Ok(())
}

fn decimal_as_float(number: &BigDecimal) -> Result<f64, Unwritable> {
    let number = number.normalized();
    if number.digits() > u64::from(f64::DIGITS) {
        return Err(NotCanonical("a decimal of over 15 significant digits"));
    }
    // Going through text rounds once, so the float prints as the same digits.
    let float = number.to_scientific_notation().parse::<f64>().ok();
    float
        .filter(|float| float.is_normal() || num_traits::Zero::is_zero(&number))
        .ok_or(NotCanonical("a decimal beyond the range of floats"))
}
