//! The display form: what `print`, `text` and a template's hole give.

use std::rc::Rc;

use compact_str::CompactString;
use data_encoding::HEXLOWER;

use crate::error::Result;
use crate::value::{List, Map, Module, Piece, Secret, Text, Value};

/// Longer bytes show only their start.
const MAX_BYTES_SHOWN: usize = 32;

/// How much of a text that does not convert is quoted in the error.
const MAX_QUOTED_CHARACTERS: usize = 40;

/// The room that a template sets aside for a hole that is not text. Most are short numbers.
const USUAL_HOLE_LENGTH: usize = 8;

/// Somewhere to put text. Unlike [`std::fmt::Write`], it cannot fail.
pub(crate) trait Sink {
    fn push_str(&mut self, text: &str);

    fn push_secret(&mut self, secret: &Secret) {
        self.push_str(&secret.to_string());
    }
}

macro_rules! sinks {
    ($($sink:ty),+) => {$(
        impl Sink for $sink {
            #[inline]
            fn push_str(&mut self, text: &str) {
                <$sink>::push_str(self, text);
            }
        }
    )+};
}

sinks!(String, CompactString, Text);

pub(crate) fn display(value: &Value) -> Text {
    match value {
        Value::Text(text) => text.clone(),
        Value::Int(number) => itoa::Buffer::new().format(*number).into(),
        other => {
            let mut out = CompactString::default();
            write_display(&mut out, other);
            out.into()
        }
    }
}

/// The start of a text, in quotes, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED_CHARACTERS).collect();
    let mut quoted = String::new();
    write_quoted(&mut quoted, &start);
    quoted.extend((start.len() < text.len()).then_some('…'));
    quoted
}

/// Any value as the text builtins read it.
#[inline]
pub(crate) fn textual(value: &Value) -> Text {
    match value {
        Value::Text(text) => text.clone(),
        Value::True => "True".into(),
        Value::False => "False".into(),
        Value::Nothing => "None".into(),
        other => display(other),
    }
}

/// A template: the display forms of its parts, joined. With a secret among them it is a secret.
pub(crate) fn concat(parts: &[Value]) -> Result<Value> {
    let size = parts.iter().map(|part| part.as_str().map_or(USUAL_HOLE_LENGTH, str::len)).sum();
    let mut out = Filling { text: String::with_capacity(size), met_secret: false };
    for part in parts {
        write_display(&mut out, part);
    }
    if out.met_secret { concat_secret(parts) } else { Ok(Text::from(out.text).into()) }
}

/// As [`concat`], but appends to the first part if it is a long text that nothing else holds.
/// A failure leaves the parts as they were.
pub(crate) fn concat_in_place(parts: &mut [Value]) -> Result<Value> {
    /// Up to here, making one new text is quicker than making the rest and appending it.
    const MAX_COPIED_BYTES: usize = 64;
    if let [Value::Text(first), rest @ ..] = parts
        && first.len() > MAX_COPIED_BYTES
        && !first.is_shared()
        && let Value::Text(more) = concat(rest)?
    {
        first.push_str(&more);
        return Ok(std::mem::replace(first, more).into());
    }
    concat(parts)
}

#[cold]
fn concat_secret(parts: &[Value]) -> Result<Value> {
    let piece = |part: &Value| {
        if let Value::Secret(secret) = part {
            return Ok(Piece::Sealed(Rc::clone(secret)));
        }
        let mut out = Filling::default();
        write_display(&mut out, part);
        if out.met_secret {
            fail!("a {} that holds a secret cannot fill a text hole", part.type_name());
        }
        Ok(Piece::Plain(out.text.into()))
    };
    Ok(Secret::join(&parts.iter().map(piece).collect::<Result<Vec<_>>>()?)?.into())
}

/// A template's text, in which a placeholder would silently stand for the value that was meant.
#[derive(Default)]
struct Filling {
    text: String,
    met_secret: bool,
}

impl Sink for Filling {
    #[inline]
    fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn push_secret(&mut self, _: &Secret) {
        self.met_secret = true;
    }
}

#[inline]
pub(crate) fn write_display(out: &mut impl Sink, value: &Value) {
    match value {
        Value::Text(text) => out.push_str(text),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        other => write_nested(out, other),
    }
}

/// A container that is partly written.
struct Open {
    items: Items,
    written: usize,
}

enum Items {
    List(List),
    Map { map: Map, is_module: bool },
}

fn write_nested(out: &mut impl Sink, value: &Value) {
    let mut modules = Vec::new();
    let Some(items) = write_start(out, value, &mut modules) else { return };
    let mut open = Open { items, written: 0 };
    let mut around = Vec::new();
    loop {
        let (key, item, end) = match &open.items {
            Items::List(list) => (None, list.get(open.written), "]"),
            Items::Map { map, .. } => {
                (map.keys().get(open.written), map.values().get(open.written), "}")
            }
        };
        let Some(item) = item else {
            out.push_str(end);
            if let Items::Map { is_module: true, .. } = open.items {
                modules.pop();
            }
            let Some(outer) = around.pop() else { return };
            open = outer;
            continue;
        };
        if open.written > 0 {
            out.push_str(", ");
        }
        open.written += 1;
        if let Some(key) = key {
            out.push_str(key);
            out.push_str(": ");
        }
        if let Some(items) = write_start(out, item, &mut modules) {
            around.push(std::mem::replace(&mut open, Open { items, written: 0 }));
        }
    }
}

/// Writes a value as it looks inside a container, or else its opening bracket and gives its items.
/// `modules` are those that are being written, since a module can hold itself.
fn write_start(out: &mut impl Sink, value: &Value, modules: &mut Vec<Rc<Module>>) -> Option<Items> {
    match value {
        Value::Unbound | Value::Nothing | Value::Cell(_) => out.push_str("nothing"),
        Value::False => out.push_str("false"),
        Value::True => out.push_str("true"),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Float(number) => write_float(out, number.get()),
        Value::Big(number) => out.push_str(&number.to_string()),
        Value::Decimal(number) => out.push_str(&number.to_plain_string()),
        Value::Text(text) => write_quoted(out, text),
        Value::Bytes(bytes) => write_bytes(out, bytes),
        Value::Time(time) => out.push_str(&time.to_string()),
        Value::Secret(secret) => out.push_secret(secret),
        Value::Closure(task) => out.push_str(&task.to_string()),
        Value::Native(task) => out.push_str(&task.to_string()),
        Value::List(list) => {
            out.push_str("[");
            return Some(Items::List(list.clone()));
        }
        Value::Map(map) => {
            out.push_str("{");
            return Some(Items::Map { map: map.clone(), is_module: false });
        }
        Value::Module(module) if modules.iter().any(|open| Rc::ptr_eq(open, module)) => {
            out.push_str("{…}");
        }
        Value::Module(module) => {
            out.push_str("{");
            modules.push(Rc::clone(module));
            return Some(Items::Map { map: module.snapshot(), is_module: true });
        }
    }
    None
}

/// The shortest digits that read back as the same float, with an exponent outside 1e-4 to 1e16.
pub(crate) fn write_float(out: &mut impl Sink, number: f64) {
    if number.is_nan() {
        return out.push_str("nan");
    }
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(number.abs());
    if number.is_sign_negative() {
        out.push_str("-");
    }
    // zmij stays positional down to 1e-5, and does not pad an exponent to two digits.
    if let Some(digits) = shortest.strip_prefix("0.0000") {
        let (first, rest) = digits.split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        [first, point, rest, "e-05"].into_iter().for_each(|piece| out.push_str(piece));
    } else if let Some((digits, exponent)) = shortest.split_once("e-")
        && exponent.len() == 1
    {
        [digits, "e-0", exponent].into_iter().for_each(|piece| out.push_str(piece));
    } else {
        out.push_str(shortest);
    }
}

/// Text as a JSON string.
pub(crate) fn write_quoted(out: &mut impl Sink, text: &str) {
    out.push_str("\"");
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        let (plain, after) = rest.split_at(at);
        let (special, after) = after.split_at(1);
        out.push_str(plain);
        match special {
            "\"" => out.push_str("\\\""),
            "\\" => out.push_str("\\\\"),
            "\n" => out.push_str("\\n"),
            "\r" => out.push_str("\\r"),
            "\t" => out.push_str("\\t"),
            "\u{8}" => out.push_str("\\b"),
            "\u{c}" => out.push_str("\\f"),
            control => {
                out.push_str("\\u00");
                out.push_str(HEXLOWER.encode_mut_str(control.as_bytes(), &mut [0; 2]));
            }
        }
        rest = after;
    }
    out.push_str(rest);
    out.push_str("\"");
}

fn write_bytes(out: &mut impl Sink, bytes: &[u8]) {
    out.push_str("bytes(");
    out.push_str(&HEXLOWER.encode(bytes.get(..MAX_BYTES_SHOWN).unwrap_or(bytes)));
    if bytes.len() > MAX_BYTES_SHOWN {
        out.push_str(&format!("… ({} bytes)", bytes.len()));
    }
    out.push_str(")");
}
