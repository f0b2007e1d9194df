//! Reading from text, bytes, lists and maps: their size, one item, or a part.

use std::ops::Range;

use crate::builtins::Args;
use crate::error::Result;
use crate::ops;
use crate::value::{List, Value};

pub(crate) fn length(value: &Value) -> Result<Value> {
    Ok(Value::from(match value {
        Value::Text(text) => text.char_count(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(list) => list.len(),
        Value::Map(map) => map.len(),
        Value::Module(module) => module.snapshot().len(),
        other => fail!("Cannot get length of {}", other.type_name()),
    }))
}

/// As `item in container`, except that in a text any item is read as text.
pub(crate) fn contains(container: &Value, item: &Value) -> Result<Value> {
    Ok(Value::from(match container {
        Value::Text(_) if matches!(item, Value::Secret(_)) => {
            fail!("contains: text cannot be searched for a secret")
        }
        Value::Text(text) => text.includes(&ops::textual(item)),
        Value::Bytes(_) | Value::List(_) | Value::Map(_) | Value::Module(_) => {
            ops::is_in(item, container)?
        }
        other => {
            fail!("contains: 'x' must be a list, map, text or bytes, got {}", other.type_name())
        }
    }))
}

pub(crate) fn get(container: &Value, key: &Value, default: &Value) -> Result<Value> {
    let found = match container {
        Value::Map(map) => map.get(&ops::map_key(key)?).cloned(),
        Value::Module(module) => module.get(&ops::map_key(key)?),
        Value::List(list) => {
            position(ops::index(key)?, list.len()).and_then(|at| list.get(at)).cloned()
        }
        other => fail!("get: 'container' must be a map or a list, got {}", other.type_name()),
    };
    Ok(found.unwrap_or_else(|| default.clone()))
}

pub(super) fn slice(args: &mut Args) -> Result<Value> {
    Ok(match args.get(0) {
        Value::Text(text) => text.char_slice(bounds(args, text.char_count())?).into(),
        Value::Bytes(bytes) => {
            bytes.get(bounds(args, bytes.len())?).unwrap_or_default().to_vec().into()
        }
        Value::List(list) => {
            let kept = bounds(args, list.len())?;
            slice_list(args.take_list(0)?, kept).into()
        }
        other => fail!("Cannot slice {}", other.type_name()),
    })
}

/// Cuts in place where it can, so that taking the last item off a stack costs constant time.
fn slice_list(mut list: List, kept: Range<usize>) -> List {
    let Some(items) = list.get_mut() else {
        return list.get(kept).unwrap_or_default().to_vec().into();
    };
    items.truncate(kept.end);
    items.drain(..kept.start);
    if items.len() < items.capacity() / 4 {
        items.shrink_to_fit();
    }
    list
}

/// The positions that `slice` keeps, with `start <= end <= length`.
#[inline(always)]
fn bounds(args: &Args, length: usize) -> Result<Range<usize>> {
    let bound = |argument, default| -> Result<usize> {
        let Some(value) = args.given(argument) else { return Ok(default) };
        Ok(position(ops::index(value)?, length).map_or(0, |at| at.min(length)))
    };
    let start = bound(1, 0)?;
    let end = bound(2, length)?;
    Ok(start.min(end)..end)
}

/// Counts a negative index from the end. `None` is before the start; the result may be past the end.
pub(super) fn position(index: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).unwrap_or(usize::MAX);
    if index < 0 { length.checked_sub(distance) } else { Some(distance) }
}
