//! JSON text to values, with no tree in between.
//!
//! Invariant: recursion stops at [`MAX_DEPTH`], so no document can overflow the stack.

use std::rc::Rc;

use foldhash::HashMap;
use jiter::{Jiter, JiterError, JiterErrorType, NumberAny, NumberInt, Peek};

use crate::value::{Keys, Map, Text, Value};

const MAX_DEPTH: usize = 128;
/// Past these, objects are tables rather than records, and their keys are not worth remembering.
const MAX_SHAPES: usize = 4096;
const MAX_SHAPE_KEYS: usize = 256;
/// Ends each key in the spelling of a shape. UTF-8 never holds this byte.
const KEY_END: u8 = 0xff;

/// Reads documents. Objects with the same keys share one [`Keys`], across documents too.
pub(crate) struct Decoder {
    allow_nan: bool,
    /// The values of every open container, innermost last, so that each is allocated at its size.
    values: Vec<Value>,
    /// The keys of every open object, likewise.
    spelling: Vec<u8>,
    shapes: HashMap<Box<[u8]>, Rc<Keys>>,
}

impl Decoder {
    pub(crate) fn new(allow_nan: bool) -> Self {
        Self { allow_nan, values: Vec::new(), spelling: Vec::new(), shapes: HashMap::default() }
    }

    pub(crate) fn decode(&mut self, text: &str) -> Result<Value, Fault> {
        let mut reader = Jiter::new(without_byte_order_mark(text).as_bytes());
        if self.allow_nan {
            reader = reader.with_allow_inf_nan();
        }
        let next = reader.peek()?;
        let value = self.value(&mut reader, next, 0)?;
        reader.finish()?;
        Ok(value)
    }

    #[inline]
    fn value(&mut self, reader: &mut Jiter, next: Peek, depth: usize) -> Result<Value, Fault> {
        match next {
            Peek::String => Ok(reader.known_str()?.into()),
            Peek::Array | Peek::Object if depth == MAX_DEPTH => {
                Err(Fault::new(Reason::TooDeep, reader.current_index()))
            }
            Peek::Array => self.array(reader, depth + 1),
            Peek::Object => self.object(reader, depth + 1),
            Peek::True | Peek::False => Ok(reader.known_bool(next)?.into()),
            Peek::Null => Ok(reader.known_null().map(|()| Value::Nothing)?),
            _ => number(reader, next),
        }
    }

    fn array(&mut self, reader: &mut Jiter, depth: usize) -> Result<Value, Fault> {
        let first_value = self.values.len();
        let mut item = reader.known_array()?;
        while let Some(next) = item {
            let value = self.value(reader, next, depth)?;
            self.values.push(value);
            item = reader.array_step()?;
        }
        Ok(self.values.drain(first_value..).collect::<Vec<_>>().into())
    }

    fn object(&mut self, reader: &mut Jiter, depth: usize) -> Result<Value, Fault> {
        let first_value = self.values.len();
        let first_key = self.spelling.len();
        let mut entry = reader.known_object()?;
        while let Some(key) = entry {
            self.spelling.extend_from_slice(key.as_bytes());
            self.spelling.push(KEY_END);
            let next = reader.peek()?;
            let value = self.value(reader, next, depth)?;
            self.values.push(value);
            entry = reader.next_key()?;
        }
        let values: Vec<_> = self.values.drain(first_value..).collect();
        let spelling = self.spelling.get(first_key..).unwrap_or_default();
        let map = match self.shapes.get(spelling) {
            Some(keys) => Map::from_parts(keys.clone(), values),
            None => map_of_new_shape(&mut self.shapes, spelling, values),
        };
        self.spelling.truncate(first_key);
        Ok(map.into())
    }
}

fn map_of_new_shape(
    shapes: &mut HashMap<Box<[u8]>, Rc<Keys>>,
    spelling: &[u8],
    values: Vec<Value>,
) -> Map {
    let count = values.len();
    let keys = spelling.split(|&byte| byte == KEY_END);
    let map: Map = keys.map(|key| Text::from(&*String::from_utf8_lossy(key))).zip(values).collect();
    // With a repeated key, the values of another such object would not line up with the keys.
    if map.len() == count && count <= MAX_SHAPE_KEYS && shapes.len() < MAX_SHAPES {
        shapes.insert(spelling.into(), map.shape().clone());
    }
    map
}

#[inline]
fn number(reader: &mut Jiter, next: Peek) -> Result<Value, Fault> {
    let start = reader.current_index();
    Ok(match reader.known_number(next)? {
        NumberAny::Int(NumberInt::Int(number)) => number.into(),
        NumberAny::Int(NumberInt::BigInt(number)) => number.into(),
        // The reader rounds `1e400` to infinity.
        NumberAny::Float(number)
            if number.is_infinite() && !reader.slice_to_current(start).ends_with(b"Infinity") =>
        {
            return Err(Fault::new(Reason::TooLarge, start));
        }
        NumberAny::Float(number) => number.into(),
    })
}

pub(super) fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// What is wrong with a document, and at which byte. Boxed, so that results stay small.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Reason, usize)>);

#[derive(Debug, thiserror::Error)]
enum Reason {
    #[error("{0}")]
    Syntax(JiterErrorType),
    #[error("nesting deeper than {MAX_DEPTH} levels")]
    TooDeep,
    #[error("number too large for a float")]
    TooLarge,
}

impl Fault {
    #[cold]
    fn new(reason: Reason, offset: usize) -> Self {
        Self(Box::new((reason, offset)))
    }

    /// The reason and its place in `text`, whose first line has the number given.
    pub(crate) fn describe(&self, text: &str, first_line: usize) -> String {
        let (reason, offset) = &*self.0;
        let text = without_byte_order_mark(text);
        let (before, _) = text.split_at(text.floor_char_boundary(*offset));
        let line = first_line + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&each| each != '\n').count();
        format!("{reason} at line {line}, column {column}")
    }
}

impl From<JiterError> for Fault {
    fn from(error: JiterError) -> Self {
        Self::new(Reason::Syntax(error.error_type), error.index)
    }
}
