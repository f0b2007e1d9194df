//! `pivot`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::aggregates;
use super::columns::{Table, cell};
use super::groups::gather;
use crate::builtins::Args;
use crate::builtins::collections::Groups;
use crate::error::Result;
use crate::ops::{display, excerpt};
use crate::value::{List, Map, Text, Value};
use crate::vm::Vm;

pub(super) fn pivot(args: &Args, vm: &mut Vm) -> Result<Value> {
    let table = Table::from_argument(args, 0)?;
    let index = args.text(1)?;
    let columns = args.text(2)?;
    let values = args.text(3)?;
    table.check_columns([index, columns, values])?;
    let aggregate = args.given(4);
    if aggregate.is_some_and(|aggregate| !aggregate.is_task()) {
        return Err(args.mismatch(4, "a task"));
    }
    aggregates::check_columns(args, aggregate.cloned().as_slice())?;

    let (blank, places) = lay_out(&table, index, columns)?;
    let sources = table.rows.iter().zip(places).map(|(row, at)| (cell(row, index), (at, row)));
    let rows = gather(sources)?.into_iter().map(|(key, sources)| {
        let mut by_place: BTreeMap<usize, Vec<&Map>> = BTreeMap::new();
        sources.into_iter().for_each(|(at, row)| by_place.entry(at).or_default().push(row));
        let mut cells = Vec::with_capacity(blank.len());
        cells.push(key.clone());
        for (place, sources) in by_place {
            cells.resize(place, Value::Nothing);
            cells.push(match (aggregate, sources.as_slice()) {
                (Some(task), _) => {
                    let rows = sources.into_iter().map(|row| row.clone().into()).collect();
                    aggregates::of_group(task, &rows, vm)?
                }
                (None, [only]) => cell(only, values),
                (None, several) => {
                    let count = several.len();
                    let row = excerpt(&display(&key));
                    let column = excerpt(blank.keys().get(place).map_or("", Text::as_str));
                    fail!("pivot: {count} rows fall in the same cell ({row}, {column}); give an aggregate")
                }
            });
        }
        Ok(Map::from_parts(Rc::clone(blank.shape()), cells).into())
    });
    rows.collect::<Result<List>>().map(Value::List)
}

/// A row of the result with no values yet, and the position in it of each row of the table.
fn lay_out(table: &Table, index: &Text, columns: &Text) -> Result<(Map, Vec<usize>)> {
    let mut blank = Map::from_iter([(index.clone(), Value::Nothing)]);
    let mut headings = Groups::default();
    let mut places = Vec::with_capacity(table.rows.len());
    for heading in table.rows.iter().map(|row| cell(row, columns)) {
        let place = 1 + headings.number_of(&heading)?;
        if place == blank.len() {
            let name = display(&heading);
            if blank.contains_key(&name) {
                fail!("pivot: two columns would have the name {}", excerpt(&name));
            }
            blank.push(name, Value::Nothing);
        }
        places.push(place);
    }
    Ok((blank, places))
}
