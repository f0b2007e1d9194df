//! Values to JSON text, byte for byte as Python's `json.dumps` writes it.
//!
//! Invariant: open containers wait in a list, not on the stack, so any depth can be written.

use std::rc::Rc;

use data_encoding::{BASE64, HEXLOWER};

use super::Unwritable;
use crate::ops;
use crate::value::{List, Map, Module, Secret, Value};

pub(crate) fn encode(value: &Value) -> Result<String, Unwritable> {
    let mut json = String::new();
    write(&mut json, value, &mut None)?;
    Ok(json)
}

/// As [`encode`], but each secret is written as the value that `open` gives for it.
pub(in crate::builtins) fn encode_with_secrets(
    value: &Value,
    open: &mut dyn FnMut(&Rc<Secret>) -> Value,
) -> Result<String, Unwritable> {
    let mut json = String::new();
    write(&mut json, value, &mut Some(open))?;
    Ok(json)
}

/// Gives what to write for a secret; `None` where a secret is refused.
type Opener<'a> = Option<&'a mut dyn FnMut(&Rc<Secret>) -> Value>;

pub(super) fn encode_lines(items: &[Value]) -> Result<String, Unwritable> {
    let mut json = String::new();
    for item in items {
        write(&mut json, item, &mut None)?;
        json.push('\n');
    }
    Ok(json)
}

/// A list or map whose opening bracket has been written.
struct Open {
    container: Container,
    written: usize,
}

enum Container {
    List(List),
    Map(Map),
    /// A module and its exports. No other value can contain itself.
    Module(Rc<Module>, Map),
}

fn write(json: &mut String, value: &Value, opener: &mut Opener) -> Result<(), Unwritable> {
    let Some(container) = begin(json, value, opener)? else { return Ok(()) };
    let mut current = Open { container, written: 0 };
    let mut outer = Vec::new();
    loop {
        match current.resume(json, opener)? {
            Some(container) => {
                outer.push(std::mem::replace(&mut current, Open { container, written: 0 }));
                if let Container::Module(module, _) = &current.container
                    && outer.iter().any(|open| open.is_module(module))
                {
                    return Err(Unwritable::Cycle);
                }
            }
            None => match outer.pop() {
                Some(open) => current = open,
                None => return Ok(()),
            },
        }
    }
}

impl Open {
    /// Writes on until an inner container begins, which it gives, or until this one is closed.
    fn resume(
        &mut self,
        json: &mut String,
        opener: &mut Opener,
    ) -> Result<Option<Container>, Unwritable> {
        let (keys, values, closer) = match &self.container {
            Container::List(list) => (&[][..], &**list, ']'),
            Container::Map(map) | Container::Module(_, map) => (map.keys(), map.values(), '}'),
        };
        while let Some(value) = values.get(self.written) {
            if self.written > 0 {
                json.push_str(", ");
            }
            if let Some(key) = keys.get(self.written) {
                write_string(json, key);
                json.push_str(": ");
            }
            self.written += 1;
            if let Some(inner) = begin(json, value, opener)? {
                return Ok(Some(inner));
            }
        }
        json.push(closer);
        Ok(None)
    }

    fn is_module(&self, module: &Rc<Module>) -> bool {
        matches!(&self.container, Container::Module(open, _) if Rc::ptr_eq(open, module))
    }
}

/// Writes a value whole or, if it is a container, writes its opening bracket and gives it.
#[inline]
fn begin(
    json: &mut String,
    value: &Value,
    opener: &mut Opener,
) -> Result<Option<Container>, Unwritable> {
    match value {
        Value::List(list) => {
            json.push('[');
            return Ok(Some(Container::List(list.clone())));
        }
        Value::Map(map) => {
            json.push('{');
            return Ok(Some(Container::Map(map.clone())));
        }
        Value::Module(module) => {
            json.push('{');
            return Ok(Some(Container::Module(module.clone(), module.snapshot())));
        }
        Value::Secret(secret) => {
            let Some(open) = opener else { return Err(Unwritable::Secret(secret.to_string())) };
            return begin(json, &open(secret), &mut None);
        }
        Value::Closure(_) | Value::Native(_) => return Err(Unwritable::Task),
        Value::Nothing | Value::Unbound | Value::Cell(_) => json.push_str("null"),
        Value::True => json.push_str("true"),
        Value::False => json.push_str("false"),
        Value::Int(number) => json.push_str(itoa::Buffer::new().format(*number)),
        Value::Float(number) => match number.get() {
            f64::INFINITY => json.push_str("Infinity"),
            f64::NEG_INFINITY => json.push_str("-Infinity"),
            number if number.is_nan() => json.push_str("NaN"),
            number => ops::write_float(json, number),
        },
        Value::Big(_) | Value::Decimal(_) => ops::write_display(json, value),
        Value::Text(text) => write_string(json, text),
        Value::Time(time) => ops::write_quoted(json, &time.to_string()),
        Value::Bytes(bytes) => {
            json.push('"');
            BASE64.encode_append(bytes, json);
            json.push('"');
        }
    }
    Ok(None)
}

fn write_string(json: &mut String, text: &str) {
    if text.bytes().all(|byte| is_kept(byte) && byte >= b' ' && byte != b'"' && byte != b'\\') {
        json.push('"');
        json.push_str(text);
        json.push('"');
    } else if text.bytes().all(is_kept) {
        ops::write_quoted(json, text);
    } else {
        ops::write_quoted(&mut AsciiOnly(json), text);
    }
}

/// DEL is ASCII, but Python escapes it too.
fn is_kept(byte: u8) -> bool {
    byte <= b'~'
}

/// Escapes every character past `~` on its way into the text.
struct AsciiOnly<'a>(&'a mut String);

impl ops::Sink for AsciiOnly<'_> {
    fn push_str(&mut self, text: &str) {
        for character in text.chars() {
            if u8::try_from(character).is_ok_and(is_kept) {
                self.0.push(character);
                continue;
            }
            for unit in character.encode_utf16(&mut [0; 2]) {
                self.0.push_str("\\u");
                self.0.push_str(HEXLOWER.encode_mut_str(&unit.to_be_bytes(), &mut [0; 4]));
            }
        }
    }
}
