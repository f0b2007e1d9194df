//! Taking maps apart and putting them together.

use super::records;
use crate::builtins::Args;
use crate::error::Result;
use crate::ops;
use crate::value::{Map, Value};

pub(super) fn items(map: &Map) -> Value {
    records(["key", "value"], map.iter().map(|(key, value)| [key.clone().into(), value.clone()]))
}

pub(super) fn remove(args: &mut Args) -> Result<Value> {
    let mut map = args.take_map(0)?;
    map.remove(&ops::map_key(args.get(1))?);
    Ok(map.into())
}

pub(super) fn merge(args: &mut Args) -> Result<Value> {
    let mut merged = args.take_map(0)?;
    for position in 1..args.all().len() {
        for (key, value) in args.map(position)?.iter() {
            merged.insert(key.clone(), value.clone());
        }
    }
    Ok(merged.into())
}
