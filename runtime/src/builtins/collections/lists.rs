//! Making one list from another.

use std::slice;

use super::access::position;
use super::{Groups, records};
use crate::builtins::{Args, room, tables};
use crate::error::Result;
use crate::ops;
use crate::value::Value;

pub(super) fn append(args: &mut Args) -> Result<Value> {
    let mut list = args.take_list(0)?;
    list.make_mut().push(args.take(1));
    Ok(list.into())
}

pub(super) fn insert(args: &mut Args) -> Result<Value> {
    let length = args.list(0)?.len();
    let Some(at) = position(ops::index(args.get(1))?, length).filter(|&at| at <= length) else {
        let index = ops::display(args.get(1));
        fail!("insert: position {index} is out of range for a list of length {length}");
    };
    let mut list = args.take_list(0)?;
    list.make_mut().insert(at, args.take(2));
    Ok(list.into())
}

pub(super) fn reverse(args: &mut Args) -> Result<Value> {
    match args.get(0) {
        Value::Text(text) => Ok(text.chars().rev().collect::<String>().into()),
        Value::List(_) => {
            let mut list = args.take_list(0)?;
            list.make_mut().reverse();
            Ok(list.into())
        }
        _ => Err(args.mismatch(0, "a list or text")),
    }
}

pub(super) fn enumerate(items: &[Value]) -> Value {
    records(["index", "item"], items.iter().enumerate().map(|(at, item)| [at.into(), item.clone()]))
}

pub(super) fn collect(args: &Args) -> Result<Value> {
    let items = args.list(0)?;
    let name = ops::map_key(args.get(1))?;
    tables::check_spelling(args.name(), items, slice::from_ref(&name))?;
    let field = |item: &Value| item.to_map()?.get(&name).cloned();
    Ok(Value::List(items.iter().map(|item| field(item).into()).collect()))
}

pub(super) fn flatten(items: &[Value]) -> Result<Value> {
    let parts = items.iter().map(|item| match item {
        Value::List(inner) => inner,
        other => slice::from_ref(other),
    });
    let mut flat = room::for_items(parts.clone().map(<[_]>::len).fold(0, usize::saturating_add))?;
    parts.for_each(|part| flat.extend_from_slice(part));
    Ok(flat.into())
}

pub(super) fn unique(items: &[Value]) -> Result<Value> {
    let mut groups = Groups::default();
    let mut firsts = Vec::new();
    for item in items {
        if groups.number_of(item)? == firsts.len() {
            firsts.push(item.clone());
        }
    }
    Ok(firsts.into())
}

pub(super) fn chunk(args: &Args) -> Result<Value> {
    let items = args.list(0)?;
    let size = match args.get(1) {
        size @ (Value::Int(_) | Value::Big(_)) => ops::index(size)?,
        _ => return Err(args.mismatch(1, "an integer")),
    };
    let Ok(size @ 1..) = usize::try_from(size) else {
        return Err(args.invalid(1, "must be at least 1"));
    };
    Ok(Value::List(items.chunks(size).map(|chunk| chunk.to_vec().into()).collect()))
}
