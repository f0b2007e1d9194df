//! `join` of two tables.
//!
//! Invariant: every joined row has the same keys, whatever its two sources lack.

use std::rc::Rc;

use super::columns::{self, Table, cell, cells};
use crate::builtins::collections::Groups;
use crate::builtins::{Args, room};
use crate::error::Result;
use crate::value::{Keys, Map, Text, Value};

#[derive(Clone, Copy, PartialEq)]
enum How {
    Inner,
    Left,
    Right,
    Outer,
    Semi,
    Anti,
}

impl How {
    fn from_argument(args: &Args, position: usize) -> Result<Self> {
        Ok(match args.given(position).map_or(Some("inner"), Value::as_str) {
            Some("inner") => Self::Inner,
            Some("left") => Self::Left,
            Some("right") => Self::Right,
            Some("outer") => Self::Outer,
            Some("semi") => Self::Semi,
            Some("anti") => Self::Anti,
            _ => {
                let fault = r#"must be "inner", "left", "right", "outer", "semi" or "anti""#;
                return Err(args.invalid(position, fault));
            }
        })
    }
}

pub(in crate::builtins) fn join(args: &Args) -> Result<Value> {
    let left = Table::from_argument(args, 0)?;
    let right = Table::from_argument(args, 1)?;
    let on = columns::named(args, 2)?;
    let how = How::from_argument(args, 3)?;
    if on.names().is_empty() {
        return Err(args.invalid(2, "must name at least one column"));
    }
    left.check_columns(on.names())?;
    right.check_columns(on.names())?;

    let mut groups = Groups::default();
    let mut sides = |table| Side::of(table, &on, &mut groups);
    let lefts = sides(&left)?;
    let rights = sides(&right)?;
    let pairings = lefts.rows().map(|(row, key)| (row, rights.rows_with(key)));
    if let How::Semi | How::Anti = how {
        let kept = pairings.filter(|(_, matches)| matches.is_empty() == (how == How::Anti));
        return Ok(Value::List(kept.map(|(row, _)| row.clone().into()).collect()));
    }

    let layout = Layout::of(&left, &right, &on)?;
    let pairs = pairings.clone().map(|(_, matches)| matches.len()).fold(0, usize::saturating_add);
    let mut joined = room::for_items(pairs)?;
    let absent = Map::new();
    for (row, matches) in pairings {
        joined.extend(matches.iter().map(|other| layout.row(row, other)));
        if matches.is_empty() && matches!(how, How::Left | How::Outer) {
            joined.push(layout.row(row, &absent));
        }
    }
    if let How::Right | How::Outer = how {
        let unmatched = rights.rows().filter(|&(_, key)| lefts.rows_with(key).is_empty());
        let on = Rc::new(on);
        joined.extend(unmatched.map(|(row, _)| {
            layout.row(&Map::from_parts(Rc::clone(&on), cells(row, on.names()).collect()), row)
        }));
    }
    Ok(joined.into())
}

/// One table, with its keys numbered as the other's are. A missing key has no number.
struct Side<'a> {
    table: &'a Table,
    keys: Vec<Option<usize>>,
    rows_by_key: Vec<Vec<&'a Map>>,
}

impl<'a> Side<'a> {
    fn of(table: &'a Table, on: &Keys, groups: &mut Groups) -> Result<Self> {
        let mut side = Self { table, keys: Vec::new(), rows_by_key: Vec::new() };
        for row in &table.rows {
            let key = key_of(row, on.names()).map(|key| groups.number_of(&key)).transpose()?;
            side.keys.push(key);
            let Some(key) = key else { continue };
            side.rows_by_key.resize_with(side.rows_by_key.len().max(key + 1), Vec::new);
            side.rows_by_key.get_mut(key).into_iter().for_each(|rows| rows.push(row));
        }
        Ok(side)
    }

    fn rows(&self) -> impl Iterator<Item = (&'a Map, Option<usize>)> + Clone {
        self.table.rows.iter().zip(self.keys.iter().copied())
    }

    fn rows_with(&self, key: Option<usize>) -> &[&'a Map] {
        key.and_then(|key| self.rows_by_key.get(key)).map_or(&[], Vec::as_slice)
    }
}

fn key_of(row: &Map, on: &[Text]) -> Option<Value> {
    let present = |cell: Value| (!cell.is_nothing()).then_some(cell);
    match on {
        [name] => present(cell(row, name)),
        several => cells(row, several).map(present).collect::<Option<_>>().map(Value::List),
    }
}

/// The columns of the result, and where each comes from.
struct Layout {
    from_left: Keys,
    from_right: Keys,
    names: Rc<Keys>,
}

impl Layout {
    fn of(left: &Table, right: &Table, on: &Keys) -> Result<Self> {
        // An empty left table has no columns of its own, and the keys still need a place.
        let from_left: Keys = left.names().chain(on.names()).cloned().collect();
        let from_right: Keys =
            right.names().filter(|name| on.position(name).is_none()).cloned().collect();
        let mut names = from_left.names().to_vec();
        for name in from_right.names() {
            if from_left.position(name).is_none() {
                names.push(name.clone());
                continue;
            }
            let renamed = Text::from(format!("{name}_right"));
            if from_left.position(&renamed).or(from_right.position(&renamed)).is_some() {
                fail!("join: both tables have a column '{name}', and '{renamed}' is taken too");
            }
            names.push(renamed);
        }
        Ok(Self { from_left, from_right, names: Rc::new(names.into_iter().collect()) })
    }

    fn row(&self, left: &Map, right: &Map) -> Value {
        let row = cells(left, self.from_left.names()).chain(cells(right, self.from_right.names()));
        Map::from_parts(Rc::clone(&self.names), row.collect()).into()
    }
}
