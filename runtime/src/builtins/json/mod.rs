//! The JSON builtins.

mod canonical;
mod decode;
mod encode;
pub(super) mod escapes;

use synsema_bytecode::catalog::JsonBuiltin;
use synsema_bytecode::escape::visible;

pub(crate) use decode::Decoder;
pub(super) use encode::encode_with_secrets;
pub(crate) use encode::{encode, encode_result};

use super::Args;
use crate::error::{Error, Result};
use crate::ops;
use crate::value::Value;

pub(super) fn call(id: JsonBuiltin, args: &mut Args) -> Result<Value> {
    let text = match id {
        JsonBuiltin::JsonDecode => return decode_or_default(args, decode_document),
        JsonBuiltin::JsonlDecode => return decode_or_default(args, decode_lines),
        JsonBuiltin::JsonEncode => encode(args.get(0)),
        JsonBuiltin::JsonlEncode => encode::encode_lines(args.list(0)?),
        JsonBuiltin::JsonForScript => encode(args.get(0)).map(|json| escape_markup(&json)),
        JsonBuiltin::CanonicalJson => canonical::encode(args.get(0)),
    };
    text.map(Value::from).map_err(|fault| Error::new(format!("{}: {fault}", args.name())))
}

/// Why a value cannot be written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unwritable {
    #[error("a task is not data, and cannot be written as JSON")]
    Task,
    #[error("a module that contains itself cannot be written as JSON")]
    Cycle,
    #[error("{} is never written as text", visible(.0))]
    Secret(String),
    #[error("{0} cannot be written as JSON")]
    NotFinite(&'static str),
    #[error("{0} has no canonical form")]
    NotCanonical(&'static str),
}

fn decode_or_default(
    args: &Args,
    decode: fn(Decoder, &str) -> Result<Value, String>,
) -> Result<Value> {
    let allow_nan = match args.named("allow_nan") {
        None | Some(Value::False) => false,
        Some(Value::True) => true,
        Some(other) => {
            fail!("{}: 'allow_nan' must be a bool, got {}", args.name(), other.type_name())
        }
    };
    decode(Decoder::new(allow_nan), &ops::display(args.get(0))).or_else(|fault| {
        let error = || Error::new(format!("{}: invalid JSON: {fault}", args.name()));
        args.given(1).cloned().ok_or_else(error)
    })
}

fn decode_document(mut decoder: Decoder, text: &str) -> Result<Value, String> {
    decoder.decode(text).map_err(|fault| fault.describe(text, 1))
}

fn decode_lines(mut decoder: Decoder, text: &str) -> Result<Value, String> {
    let lines = (1..).zip(decode::without_byte_order_mark(text).lines());
    let values = lines
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| decoder.decode(line).map_err(|fault| fault.describe(line, number)));
    values.collect::<Result<Vec<_>, _>>().map(Value::from)
}

/// In JSON these characters occur only inside strings, where an escape means the same.
fn escape_markup(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value as Json;

    use super::*;

    fn documents() -> impl Strategy<Value = Json> {
        let leaf = prop_oneof![
            Just(Json::Null),
            any::<bool>().prop_map(Json::from),
            any::<i64>().prop_map(Json::from),
            any::<u64>().prop_map(Json::from),
            any::<i32>().prop_map(|eighths| Json::from(f64::from(eighths) / 8.0)),
            prop::collection::vec(any::<char>(), 0..9).prop_map(|s| String::from_iter(s).into()),
        ];
        leaf.prop_recursive(4, 48, 5, |inner| {
            // Few keys, so that objects often share a shape or nearly do.
            let key = prop::sample::select(&["", "a", "b", "ab", "ÿ"][..]);
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Json::from),
                prop::collection::vec((key, inner), 0..4).prop_map(Json::from_iter),
            ]
        })
    }

    proptest! {
        #[test]
        fn a_document_survives_decoding_and_encoding(document in documents()) {
            let written = encode(&Decoder::new(false).decode(&format!("{document:#}")).unwrap());
            let written = written.unwrap();
            prop_assert!(written.is_ascii());
            let read_back: Json = serde_json::from_str(&written).unwrap();
            prop_assert_eq!(read_back.to_string(), document.to_string());
        }
    }

    #[test]
    fn objects_of_one_shape_share_their_keys() {
        let rows = Decoder::new(false).decode(r#"[{"a": 1, "b": 2}, {"a": 3, "b": 4}, {"ab": 5}]"#);
        let Ok(Value::List(rows)) = rows else { panic!("not a list") };
        let shape = |at: usize| std::rc::Rc::as_ptr(rows[at].to_map().unwrap().shape());
        assert_eq!(shape(0), shape(1));
        assert_ne!(shape(0), shape(2));
    }

    #[test]
    fn a_fault_is_placed_by_line_and_character() {
        let fault = decode_document(Decoder::new(false), "\u{feff}[\n\"ñ\", ?]").err().unwrap();
        assert_eq!(fault, "expected value at line 2, column 6");
    }
}
