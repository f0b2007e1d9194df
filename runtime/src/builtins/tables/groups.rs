//! Grouping by a function, a column or several columns.

use std::cmp::Reverse;
use std::rc::Rc;

use super::aggregates;
use super::columns::{self, Table, cell, cells};
use crate::builtins::Args;
use crate::builtins::callbacks::Walk;
use crate::builtins::collections::{Groups, records};
use crate::error::Result;
use crate::value::{Keys, List, Map, Value};
use crate::vm::Vm;

pub(super) fn group_by(args: &mut Args, vm: &mut Vm) -> Result<Value> {
    let groups = grouped(args, vm)?.into_iter();
    Ok(records(["key", "items"], groups.map(|(key, members)| [key, members.into()])))
}

pub(super) fn count_by(args: &mut Args, vm: &mut Vm) -> Result<Value> {
    let keys = match args.given(1) {
        Some(_) => keyed(args, vm)?.1,
        None => args.take_list(0)?.into_vec(),
    };
    let mut counts = gather(keys.into_iter().map(|key| (key, ())))?;
    counts.sort_by_key(|(_, members)| Reverse(members.len()));
    Ok(records(["key", "count"], counts.into_iter().map(|(key, all)| [key, all.len().into()])))
}

pub(super) fn summarize(args: &mut Args, vm: &mut Vm) -> Result<Value> {
    let tasks = args.map(2)?;
    let key_columns = match args.get(1) {
        key if key.is_task() => Keys::from_iter(["key".into()]),
        _ => columns::named(args, 1)?,
    };
    for (name, task) in tasks.iter() {
        if !task.is_task() {
            fail!(
                "summarize: '{name}' must be a task, such as sum_of(..), got {}",
                task.type_name()
            );
        }
        if key_columns.position(name).is_some() {
            fail!("summarize: '{name}' is a key column; give the aggregate another name");
        }
    }
    aggregates::check_columns(args, tasks.values())?;

    let has_several = matches!(args.get(1), Value::List(_));
    let names: Rc<Keys> =
        Rc::new(key_columns.names().iter().chain(tasks.keys()).cloned().collect());
    let rows = grouped(args, vm)?.into_iter().map(|(key, members)| {
        let mut row = Vec::with_capacity(names.names().len());
        match key {
            Value::Map(parts) if has_several => row.extend_from_slice(parts.values()),
            key => row.push(key),
        }
        let members = List::from(members);
        for task in tasks.values() {
            row.push(aggregates::of_group(task, &members, vm)?);
        }
        Ok(Map::from_parts(Rc::clone(&names), row).into())
    });
    rows.collect::<Result<List>>().map(Value::List)
}

/// Each distinct key with its members, in order of first appearance.
pub(super) fn gather<T>(pairs: impl Iterator<Item = (Value, T)>) -> Result<Vec<(Value, Vec<T>)>> {
    let mut numbers = Groups::default();
    let mut groups: Vec<(Value, Vec<T>)> = Vec::new();
    for (key, member) in pairs {
        match groups.get_mut(numbers.number_of(&key)?) {
            Some((_, members)) => members.push(member),
            None => groups.push((key, vec![member])),
        }
    }
    Ok(groups)
}

fn grouped(args: &mut Args, vm: &mut Vm) -> Result<Vec<(Value, Vec<Value>)>> {
    let (items, keys) = keyed(args, vm)?;
    gather(keys.into_iter().zip(items))
}

/// The items, and the key of each: a task's result, a cell, or a map of several cells.
fn keyed(args: &mut Args, vm: &mut Vm) -> Result<(Vec<Value>, Vec<Value>)> {
    if args.all().iter().any(Value::is_task) {
        return Walk::from_arguments(args, vm)?.keyed();
    }
    let names = Rc::new(columns::named(args, 1)?);
    let table = Table::from_argument(args, 0)?;
    table.check_columns(names.names())?;
    let keys = table.rows.iter().map(|row| match args.get(1) {
        Value::Text(name) => cell(row, name),
        _ => Map::from_parts(Rc::clone(&names), cells(row, names.names()).collect()).into(),
    });
    let keys = keys.collect();
    Ok((args.take_list(0)?.into_vec(), keys))
}
