//! Values to JSON text, byte for byte as Python's `json.dumps` writes it, or as a tool's result.
//!
//! Invariant: open containers wait in a list, not on the stack, so any depth can be written.

use std::rc::Rc;

use data_encoding::{BASE64, HEXLOWER};
use synsema_bytecode::escape::is_deceptive;

use super::Unwritable;
use crate::ops;
use crate::value::{List, Map, Module, Secret, Value};

pub(crate) fn encode(value: &Value) -> Result<String, Unwritable> {
    let mut json = String::new();
    write(&mut json, value, &mut Dialect::Python)?;
    Ok(json)
}

/// What a tool gave, as standard JSON in UTF-8. An error says where in the value its cause lies.
pub(crate) fn encode_result(value: &Value) -> Result<String, String> {
    let mut json = String::new();
    let mut open = Vec::new();
    match write_within(&mut json, value, &mut Dialect::Result, &mut open) {
        Ok(()) => Ok(json),
        Err(cause) => {
            let path: String = open.iter().map(Open::last_step).collect();
            Err(format!("result{path}: {cause}"))
        }
    }
}

/// As [`encode`], but each secret is written as the value that `open` gives for it.
pub(in crate::builtins) fn encode_with_secrets(
    value: &Value,
    open: &mut dyn FnMut(&Rc<Secret>) -> Value,
) -> Result<String, Unwritable> {
    let mut json = String::new();
    write(&mut json, value, &mut Dialect::PythonWithSecrets(open))?;
    Ok(json)
}

enum Dialect<'a> {
    /// ASCII, with words for the floats that JSON lacks.
    Python,
    /// The same, with a function that gives what to write for a secret.
    PythonWithSecrets(&'a mut dyn FnMut(&Rc<Secret>) -> Value),
    /// For a model, which reads a letter better than its escape, and for parsers that keep to the standard.
    Result,
}

pub(super) fn encode_lines(items: &[Value]) -> Result<String, Unwritable> {
    let mut json = String::new();
    for item in items {
        write(&mut json, item, &mut Dialect::Python)?;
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

fn write(json: &mut String, value: &Value, dialect: &mut Dialect) -> Result<(), Unwritable> {
    write_within(json, value, dialect, &mut Vec::new())
}

/// After an error, `outer` has the containers around its cause, outermost first.
fn write_within(
    json: &mut String,
    value: &Value,
    dialect: &mut Dialect,
    outer: &mut Vec<Open>,
) -> Result<(), Unwritable> {
    let Some(container) = begin(json, value, dialect)? else { return Ok(()) };
    let mut current = Open { container, written: 0 };
    loop {
        match current.resume(json, dialect) {
            Ok(Some(container)) => {
                outer.push(std::mem::replace(&mut current, Open { container, written: 0 }));
                if let Container::Module(module, _) = &current.container
                    && outer.iter().any(|open| open.is_module(module))
                {
                    return Err(Unwritable::Cycle);
                }
            }
            Ok(None) => match outer.pop() {
                Some(open) => current = open,
                None => return Ok(()),
            },
            Err(cause) => {
                outer.push(current);
                return Err(cause);
            }
        }
    }
}

impl Open {
    /// Writes on until an inner container begins, which it gives, or until this one is closed.
    fn resume(
        &mut self,
        json: &mut String,
        dialect: &mut Dialect,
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
                write_string(json, key, dialect);
                json.push_str(": ");
            }
            self.written += 1;
            if let Some(inner) = begin(json, value, dialect)? {
                return Ok(Some(inner));
            }
        }
        json.push(closer);
        Ok(None)
    }

    /// The step of a path that leads to the value that was begun last.
    fn last_step(&self) -> String {
        let position = self.written.saturating_sub(1);
        match &self.container {
            Container::List(_) => format!("[{position}]"),
            Container::Map(map) | Container::Module(_, map) => {
                map.keys().get(position).map(|key| format!(".{}", &**key)).unwrap_or_default()
            }
        }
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
    dialect: &mut Dialect,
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
            let Dialect::PythonWithSecrets(open) = dialect else {
                return Err(Unwritable::Secret(secret.to_string()));
            };
            return begin(json, &open(secret), &mut Dialect::Python);
        }
        Value::Closure(_) | Value::Native(_) => return Err(Unwritable::Task),
        Value::Nothing | Value::Unbound | Value::Cell(_) => json.push_str("null"),
        Value::True => json.push_str("true"),
        Value::False => json.push_str("false"),
        Value::Int(number) => json.push_str(itoa::Buffer::new().format(*number)),
        Value::Float(number) => match number.get() {
            number if number.is_finite() => ops::write_float(json, number),
            number if matches!(dialect, Dialect::Result) => {
                return Err(Unwritable::NotFinite(word_for(number)));
            }
            number => json.push_str(word_for(number)),
        },
        Value::Big(_) | Value::Decimal(_) => ops::write_display(json, value),
        Value::Text(text) => write_string(json, text, dialect),
        Value::Time(time) => ops::write_quoted(json, &time.to_string()),
        Value::Bytes(bytes) => {
            json.push('"');
            BASE64.encode_append(bytes, json);
            json.push('"');
        }
    }
    Ok(None)
}

/// What Python writes for a float that is not finite.
fn word_for(number: f64) -> &'static str {
    match number {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

fn write_string(json: &mut String, text: &str, dialect: &Dialect) {
    if text.bytes().all(|byte| is_kept(byte) && byte >= b' ' && byte != b'"' && byte != b'\\') {
        json.push('"');
        json.push_str(text);
        json.push('"');
    } else if text.bytes().all(is_kept) {
        ops::write_quoted(json, text);
    } else if matches!(dialect, Dialect::Result) {
        // An invisible character could carry a message that nobody who reads the log would see.
        ops::write_quoted(&mut Escaping { json, keeps: |it| !is_deceptive(it) }, text);
    } else {
        let keeps = |character: char| u8::try_from(character).is_ok_and(is_kept);
        ops::write_quoted(&mut Escaping { json, keeps }, text);
    }
}

/// DEL is ASCII, but Python escapes it too.
fn is_kept(byte: u8) -> bool {
    byte <= b'~'
}

/// Escapes every character that it is not to keep, on its way into the text.
struct Escaping<'a, F> {
    json: &'a mut String,
    keeps: F,
}

impl<F: Fn(char) -> bool> ops::Sink for Escaping<'_, F> {
    fn push_str(&mut self, text: &str) {
        for character in text.chars() {
            if (self.keeps)(character) {
                self.json.push(character);
                continue;
            }
            for unit in character.encode_utf16(&mut [0; 2]) {
                self.json.push_str("\\u");
                self.json.push_str(HEXLOWER.encode_mut_str(&unit.to_be_bytes(), &mut [0; 4]));
            }
        }
    }
}
