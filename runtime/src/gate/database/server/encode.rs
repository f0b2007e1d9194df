//! Values on their way into PostgreSQL.
//!
//! Invariant: each goes as text, which the server parses and checks against the parameter's type. No
//! secret goes at all, since a query could read it back.

use data_encoding::HEXLOWER;

use super::array::{self, MAX_DIMENSIONS};
use crate::builtins;
use crate::gate::postgres::Type;
use crate::ops::display;
use crate::time::Time;
use crate::value::Value;

/// Why a value cannot be a parameter. It follows the words "parameter N".
type Refusal = String;

/// The text of a parameter, or `None` for NULL.
pub(super) fn encode(value: &Value, kind: &Type) -> Result<Option<String>, Refusal> {
    Ok(Some(match (value, kind) {
        (Value::Nothing, _) => return Ok(None),
        (Value::Secret(_), _) => return Err("cannot be a secret".to_owned()),
        (task, _) if task.is_task() => return Err("cannot be a task".to_owned()),
        (Value::Bytes(bytes), Type::Bytea) => format!("\\x{}", HEXLOWER.encode(bytes)),
        (Value::Bytes(_), _) => return Err("is bytes, so its type must be bytea".to_owned()),
        (Value::List(items), Type::Array { element, delimiter }) => {
            let mut text = String::new();
            push_array(&mut text, items, element, *delimiter, 1)?;
            text
        }
        (Value::List(_) | Value::Map(_) | Value::Module(_), _) => {
            builtins::encode(value).map_err(|fault| format!("cannot be sent as JSON: {fault}"))?
        }
        // Division gives a float, and the server takes no point in an integer.
        (Value::Float(number), Type::Integer) if number.get().fract() == 0.0 => {
            format!("{:.0}", number.get())
        }
        (Value::Time(time), _) => time_text(time),
        (other, _) => display(other).to_string(),
    }))
}

/// Fails for a value that no type of parameter would take.
pub(super) fn check(value: &Value) -> Result<(), Refusal> {
    // This is the one type that takes bytes, and it refuses nothing that another would take.
    encode(value, &Type::Bytea).map(drop)
}

fn push_array(
    text: &mut String,
    items: &[Value],
    element: &Type,
    delimiter: char,
    depth: usize,
) -> Result<(), Refusal> {
    if depth > MAX_DIMENSIONS {
        return Err(format!("has more than {MAX_DIMENSIONS} dimensions"));
    }
    // In an array of JSON or of arrays, a list is one element.
    let has_dimensions = !matches!(element, Type::Json | Type::Array { .. });
    text.push('{');
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            text.push(delimiter);
        }
        match item {
            Value::List(inner) if has_dimensions => {
                push_array(text, inner, element, delimiter, depth + 1)?
            }
            _ => match encode(item, element)? {
                Some(item) => array::push_quoted(text, &item),
                None => text.push_str("NULL"),
            },
        }
    }
    text.push('}');
    Ok(())
}

/// ISO 8601, less the two things that the server does not read: a zone's name, and a sign before `P`.
fn time_text(time: &Time) -> String {
    match time {
        Time::Duration(length) if length.nanoseconds() < 0 => {
            let microseconds = length.nanoseconds().unsigned_abs() / 1_000;
            format!("-{}.{:06} seconds", microseconds / 1_000_000, microseconds % 1_000_000)
        }
        _ => time.to_string().split('[').next().unwrap_or_default().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::builtins::Decoder;
    use crate::value::Secret;

    fn array_of(element: Type) -> Type {
        Type::Array { element: Box::new(element), delimiter: ',' }
    }

    #[test]
    fn a_list_is_an_array_or_json_as_the_type_asks() {
        let list = Decoder::new(false).decode("[[1, null], [3.0, 4]]").unwrap();
        let sent = |kind| encode(&list, &kind).unwrap().unwrap();
        assert_eq!(sent(array_of(Type::Integer)), r#"{{"1",NULL},{"3","4"}}"#);
        assert_eq!(sent(Type::Json), "[[1, null], [3.0, 4]]");
        assert_eq!(sent(array_of(Type::Json)), r#"{"[1, null]","[3.0, 4]"}"#);
    }

    #[test]
    fn a_secret_is_refused_at_any_depth() {
        let secret = Value::from(Secret::seal("KEY".into(), b"hunter2", true));
        let nested = Value::from(vec![Value::from(vec![secret.clone()])]);
        for kind in [Type::Other, Type::Json, array_of(Type::Other), array_of(Type::Json)] {
            for value in [&secret, &nested] {
                assert!(!encode(value, &kind).unwrap_err().contains("hunter2"));
            }
        }
    }

    proptest! {
        #[test]
        fn texts_come_back_from_an_array_as_they_went_in(
            texts in prop::collection::vec(r#"([a,{}"\\ ñ]|NULL){0,4}"#, 0..4),
        ) {
            let list = Value::from(Vec::from_iter(texts.into_iter().map(Value::from)));
            let sent = encode(&list, &array_of(Type::Other)).unwrap().unwrap();
            let read = array::parse(&sent, ',', &mut |text| text.into()).unwrap();
            prop_assert_eq!(builtins::encode(&read).unwrap(), builtins::encode(&list).unwrap());
        }
    }
}
