//! `group_by`, with a function, a column or several columns as its key.

use std::rc::Rc;

use super::Walk;
use crate::builtins::Args;
use crate::builtins::collections::{Groups, records};
use crate::error::Result;
use crate::value::{Keys, Map, Text, Value};
use crate::vm::Vm;

pub(super) fn group_by(args: &mut Args, vm: &mut Vm) -> Result<Value> {
    let (items, keys) = if args.all().iter().any(Value::is_task) {
        Walk::from_arguments(args, vm)?.keyed()?
    } else {
        let keys = column_keys(args)?;
        (args.take_list(0)?.into_vec(), keys)
    };
    let mut numbers = Groups::default();
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    for (item, key) in items.into_iter().zip(keys) {
        match groups.get_mut(numbers.number_of(&key)?) {
            Some((_, members)) => members.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    Ok(records(["key", "items"], groups.into_iter().map(|(key, members)| [key, members.into()])))
}

/// For each row, its cell in the named column, or the map of its cells in the named columns.
fn column_keys(args: &Args) -> Result<Vec<Value>> {
    let rows = args.list(0)?.iter().map(Value::to_map).collect::<Option<Vec<Map>>>();
    let rows = rows.ok_or_else(|| args.invalid(0, "must hold only maps, unless the key is a task"));
    let name = |value: &Value| match value {
        Value::Text(name) => Ok(name.clone()),
        _ => Err(args.invalid(1, "must be a task, a column's name or a list of names")),
    };
    let cell = |row: &Map, name: &Text| Value::from(row.get(name).cloned());
    let Value::List(names) = args.get(1) else {
        let (name, rows) = (name(args.get(1))?, rows?);
        check_column(&rows, &name)?;
        return Ok(rows.iter().map(|row| cell(row, &name)).collect());
    };
    let (columns, rows) = (Rc::new(names.iter().map(name).collect::<Result<Keys>>()?), rows?);
    columns.names().iter().try_for_each(|name| check_column(&rows, name))?;
    let cells = |row| columns.names().iter().map(|name| cell(row, name)).collect();
    Ok(rows.iter().map(|row| Map::from_parts(Rc::clone(&columns), cells(row)).into()).collect())
}

/// A column that no row has is a misspelling, where one that some rows lack is missing data.
fn check_column(rows: &[Map], name: &Text) -> Result<()> {
    if !rows.is_empty() && rows.iter().all(|row| row.get(name).is_none()) {
        fail!("group_by: no row has a column '{name}'");
    }
    Ok(())
}
