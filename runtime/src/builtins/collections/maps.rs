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
    args.map(0)?;
    let key = ops::map_key(args.get(1))?;
    let mut map = args.take_map(0)?;
    map.remove(&key);
    Ok(map.into())
}

pub(super) fn merge(args: &mut Args) -> Result<Value> {
    args.map(0)?;
    let later = (1..args.all().len()).map(|position| args.map(position));
    let later: Vec<Map> = later.collect::<Result<_>>()?;
    let mut merged = args.take_map(0)?;
    for (key, value) in later.iter().flat_map(Map::iter) {
        merged.insert(key.clone(), value.clone());
    }
    Ok(merged.into())
}
