//! TOML.
//!
//! Invariant: what is written is shallow enough to be read back.

use std::ops::Range;

use serde::{Serialize, Serializer};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::value::{Map, Value};

/// The parser's own limit on brackets, and on the parts of one key.
const MAX_DEPTH: usize = 80;
const MAX_WRITTEN_DEPTH: usize = 64;

pub(super) fn parse(text: &str) -> Result<Value, String> {
    // The parser would keep the CR of each line of a long string.
    let text = &text.replace("\r\n", "\n");
    let parsed = match DeTable::parse(text) {
        Ok(table) => read_table(table.get_ref(), 0),
        Err(fault) => Err(Fault { message: fault.message().to_owned(), span: fault.span() }),
    };
    parsed.map_err(|fault| fault.describe(text))
}

struct Fault {
    message: String,
    span: Option<Range<usize>>,
}

impl Fault {
    fn describe(&self, text: &str) -> String {
        let before = self.span.as_ref().and_then(|span| text.as_bytes().get(..span.start));
        let line = before.map(|before| 1 + memchr::memchr_iter(b'\n', before).count());
        let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
        format!("invalid TOML{place}: {}", self.message)
    }
}

/// The parser sorts keys by name. Its option to keep their order takes quadratic time over tables
/// that are named twice, as in `[a.b]` and then `[a]`, and moves them to the second place.
fn read_table(table: &DeTable, depth: usize) -> Result<Value, Fault> {
    let mut entries = Vec::with_capacity(table.len());
    for (key, value) in table {
        let entry = (&**key.get_ref(), read(value, depth)?);
        entries.push((first_mention(key, value), entry));
    }
    entries.sort_by_key(|&(start, _)| start);
    Ok(Value::Map(entries.into_iter().map(|(_, entry)| entry).collect()))
}

fn first_mention(key: &Spanned<DeString>, value: &Spanned<DeValue>) -> usize {
    let members = value.get_ref().as_table().into_iter().flatten();
    members.map(|(key, value)| first_mention(key, value)).fold(key.span().start, usize::min)
}

fn read(value: &Spanned<DeValue>, depth: usize) -> Result<Value, Fault> {
    let fault = |message: &str| Fault { message: message.to_owned(), span: Some(value.span()) };
    match value.get_ref() {
        DeValue::String(text) => Ok(text.as_ref().into()),
        DeValue::Boolean(truth) => Ok((*truth).into()),
        DeValue::Datetime(time) => Ok(time.to_string().into()),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
            .map(Value::Int)
            .map_err(|_| fault("an integer must fit 64 bits")),
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(float) if !float.is_infinite() || number.as_str().ends_with("inf") => {
                Ok(float.into())
            }
            _ => Err(fault("a float is out of range")),
        },
        _ if depth == MAX_DEPTH => Err(fault(&format!("nested over {MAX_DEPTH} levels deep"))),
        DeValue::Array(items) => {
            items.iter().map(|it| read(it, depth + 1)).collect::<Result<_, _>>().map(Value::List)
        }
        DeValue::Table(table) => read_table(table, depth + 1),
    }
}

pub(super) fn encode(map: &Map) -> Result<String, String> {
    toml::to_string(&write_table(map, 0)?).map_err(|fault| fault.to_string())
}

/// A value that TOML can hold. Unlike the crate's own, it keeps the order of keys.
#[derive(Serialize)]
#[serde(untagged)]
enum Item {
    Scalar(toml::Value),
    List(Vec<Item>),
    Table(#[serde(serialize_with = "as_map")] Vec<(String, Item)>),
}

fn as_map<S: Serializer>(entries: &[(String, Item)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, item)| (key, item)))
}

fn write_table(map: &Map, depth: usize) -> Result<Item, String> {
    let entries = map.iter().map(|(key, value)| Ok((key.to_string(), write(value, depth)?)));
    entries.collect::<Result<_, _>>().map(Item::Table)
}

fn write(value: &Value, depth: usize) -> Result<Item, String> {
    Ok(match value {
        Value::Text(text) => Item::Scalar(text.as_str().into()),
        Value::Int(number) => Item::Scalar((*number).into()),
        Value::Float(number) => Item::Scalar(number.get().into()),
        Value::True | Value::False => Item::Scalar(value.is_truthy().into()),
        Value::List(_) | Value::Map(_) | Value::Module(_) if depth == MAX_WRITTEN_DEPTH => {
            return Err(format!("the value is nested over {MAX_WRITTEN_DEPTH} levels deep"));
        }
        Value::List(items) => {
            Item::List(items.iter().map(|it| write(it, depth + 1)).collect::<Result<_, _>>()?)
        }
        Value::Map(map) => write_table(map, depth + 1)?,
        Value::Module(module) => write_table(&module.snapshot(), depth + 1)?,
        Value::Nothing => return Err("TOML has no null, so `nothing` cannot be written".into()),
        Value::Big(_) => return Err("an integer must fit 64 bits".into()),
        Value::Secret(secret) => return Err(format!("{secret} is never written as text")),
        other => return Err(format!("a {} value cannot be written as TOML", other.type_name())),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::builtins::Decoder;
    use crate::ops;

    fn documents() -> impl Strategy<Value = serde_json::Value> {
        let text = || prop::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter);
        let leaf = prop_oneof![
            any::<bool>().prop_map(serde_json::Value::from),
            any::<i64>().prop_map_into(),
            prop::num::f64::NORMAL.prop_map_into(),
            text().prop_map_into(),
        ];
        leaf.prop_recursive(4, 32, 4, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map_into(),
                prop::collection::vec((text(), inner), 0..4).prop_map(FromIterator::from_iter),
            ]
        })
    }

    proptest! {
        #[test]
        fn what_is_written_reads_back_equal(document in documents()) {
            let value = Decoder::new(false).decode(&document.to_string()).unwrap();
            let map = Map::from_iter([("top", value)]);
            let read_back = parse(&encode(&map).unwrap()).unwrap();
            prop_assert!(ops::equals(&read_back, &map.into()).unwrap());
        }
    }
}
