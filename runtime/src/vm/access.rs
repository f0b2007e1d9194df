//! Reading an item, a key or a field.
//!
//! `find` and `find_field` borrow the value in the usual case. When they give nothing, `index` and
//! `field` know every other case, and every error.

use std::hint::cold_path;

use synsema_bytecode::code::Root;

use super::Vm;
use super::cells::read_cell;
use super::linking::Step;
use super::tables::Literal;
use crate::error::{Error, Result};
use crate::ops;
use crate::value::{Text, Value};

#[inline(always)]
pub(super) fn find<'a>(object: &'a Value, index: &Value) -> Option<&'a Value> {
    if let (Value::List(list), &Value::Int(position)) = (object, index) {
        return list.get(in_list(position, list.len()));
    }
    // The hint keeps the list's case in a straight line.
    cold_path();
    let (Value::Map(map), Value::Text(key)) = (object, index) else { return None };
    map.get(key)
}

/// Where a list or map would keep the value of an index. A list may be too short for it.
#[inline(always)]
pub(super) fn position_of(object: &Value, index: &Value) -> Option<usize> {
    if let (Value::List(list), &Value::Int(position)) = (object, index) {
        return Some(in_list(position, list.len()));
    }
    cold_path();
    let (Value::Map(map), Value::Text(key)) = (object, index) else { return None };
    map.slot_of(key)
}

/// Counts a negative index from the end. An index that is out of bounds stays so.
#[inline(always)]
fn in_list(index: i64, length: usize) -> usize {
    if (index as usize) < length {
        return index as usize;
    }
    cold_path();
    length.wrapping_add(index as usize)
}

#[inline(always)]
pub(super) fn find_field<'a>(object: &'a Value, field: &Literal) -> Option<&'a Value> {
    match object {
        Value::Map(map) => map.slots().get(field.position_in(map)?),
        _ => None,
    }
}

#[inline(never)]
pub(super) fn index(object: &Value, index: &Value) -> Result<Value> {
    match object {
        Value::List(list) => Ok(list.get(position(index, list.len())?).cloned().into()),
        Value::Bytes(bytes) => {
            Ok(bytes.get(position(index, bytes.len())?).map(|&it| i64::from(it)).into())
        }
        Value::Text(text) => {
            let position = position(index, text.char_count())?;
            Ok(text.char_slice(position..position + 1).into())
        }
        Value::Map(_) | Value::Module(_) => field(object, &ops::map_key(index)?),
        other => fail!("Cannot index into {}", other.type_name()),
    }
}

#[inline(never)]
pub(super) fn field(object: &Value, key: &Text) -> Result<Value> {
    let value = match object {
        Value::Map(map) => map.get(key).cloned(),
        Value::Module(module) => module.get(key),
        other => fail!("Cannot read '{key}' of {}: only a map has fields", other.type_name()),
    };
    value.ok_or_else(|| no_key(key))
}

#[cold]
pub(super) fn no_key(key: &str) -> Error {
    Error::new(format!("Map has no key '{key}'"))
}

/// The position that an index names among `length` items.
pub(super) fn position(index: &Value, length: usize) -> Result<usize> {
    let given = ops::index(index)?;
    let from_start = if given < 0 { given.saturating_add(length as i64) } else { given };
    match usize::try_from(from_start) {
        Ok(position) if position < length => Ok(position),
        _ => fail!("Index {} out of bounds (length {length})", ops::display(index)),
    }
}

impl Vm<'_> {
    /// Reads through a path, a step at a time.
    pub(super) fn read_path(&self, path: u32) -> Result<Value> {
        let path = self.tables.path(path);
        let root = match path.root {
            Root::Register(root) => self.register(root).clone(),
            Root::Global(global) => self.tables.global(global).borrow().clone(),
            Root::Cell(cell) => read_cell(self.register(cell)),
        };
        path.steps.iter().try_fold(root, |value, step| match step {
            Step::Field(name) => field(&value, &name.text),
            Step::Index(key) => index(&value, self.register(*key)),
        })
    }
}
