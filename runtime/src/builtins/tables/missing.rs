//! Filling in and dropping missing values.

use super::columns::{self, cells};
use crate::builtins::Args;
use crate::error::Result;
use crate::ops::Number;
use crate::value::{Map, Value};

pub(super) fn fill(args: &mut Args) -> Result<Value> {
    let mut list = args.take_list(0)?;
    let filler = args.get(1);
    let by_column = args.get(1).to_map();
    if let Some(fillers) = &by_column {
        columns::check_spelling(args.name(), &list, fillers.keys())?;
    }
    for item in list.make_mut() {
        if item.is_nothing() {
            item.set(filler.clone());
        } else if let Some(row) = item.to_map().filter(has_gap) {
            let filled = row.iter().map(|(name, cell)| match (cell, &by_column) {
                (Value::Nothing, Some(fillers)) => columns::cell(fillers, name),
                (Value::Nothing, None) => filler.clone(),
                _ => cell.clone(),
            });
            item.set(Map::from_parts(row.shape().clone(), filled.collect()).into());
        }
    }
    Ok(list.into())
}

pub(super) fn drop(args: &Args) -> Result<Value> {
    let list = args.list(0)?;
    let only = args.given(1).map(|_| columns::named(args, 1)).transpose()?;
    if let Some(only) = &only {
        columns::check_spelling(args.name(), list, only.names())?;
    }
    let mut kept = Vec::new();
    for item in list.iter().filter(|item| !item.is_nothing()) {
        let is_whole = match (item.to_map(), &only) {
            (Some(row), Some(only)) => cells(&row, only.names()).all(|cell| !cell.is_nothing()),
            (Some(row), None) => !has_gap(&row),
            (None, Some(_)) => return Err(args.invalid(0, "must hold maps, if columns are named")),
            (None, None) => true,
        };
        kept.extend(is_whole.then(|| item.clone()));
    }
    Ok(kept.into())
}

pub(super) fn fill_nan(args: &mut Args) -> Result<Value> {
    let mut list = args.take_list(0)?;
    args.number(1)?;
    let nans = list.make_mut().iter_mut().filter(|it| Number::of(it).is_some_and(Number::is_nan));
    nans.for_each(|item| item.set(args.get(1).clone()));
    Ok(list.into())
}

fn has_gap(row: &Map) -> bool {
    row.values().iter().any(Value::is_nothing)
}
