//! Reading rows by the names of their columns.

use std::rc::Rc;

use synsema_bytecode::escape::visible;

use crate::builtins::Args;
use crate::error::Result;
use crate::value::{Keys, Map, Text, Value};

/// The rows of a table.
pub(super) struct Table {
    /// The builtin that reads it, for messages.
    reader: &'static str,
    pub(super) rows: Vec<Map>,
}

impl Table {
    pub(super) fn of(reader: &'static str, items: &[Value]) -> Result<Self> {
        let rows = items.iter().zip(1usize..).map(|(item, number)| match item.to_map() {
            Some(row) => Ok(row),
            None => fail!("{reader}: row {number} must be a map, got {}", item.type_name()),
        });
        Ok(Self { reader, rows: rows.collect::<Result<_>>()? })
    }

    pub(super) fn from_argument(args: &Args, position: usize) -> Result<Self> {
        Self::of(args.name(), args.list(position)?)
    }

    /// A column that no row has is a misspelling, where one that some rows lack is missing data.
    pub(super) fn check_columns<'n>(
        &self,
        names: impl IntoIterator<Item = &'n Text>,
    ) -> Result<()> {
        let is_unknown = |name: &&Text| self.rows.iter().all(|row| row.get(name).is_none());
        match names.into_iter().find(is_unknown).filter(|_| !self.rows.is_empty()) {
            Some(name) => {
                refuse_lookalike(self.reader, name, self.names())?;
                fail!("{}: no row has a column '{name}'", self.reader)
            }
            None => Ok(()),
        }
    }

    /// The names in every row, with repeats, in order of appearance.
    pub(super) fn names(&self) -> impl Iterator<Item = &Text> {
        let alike = self.rows.chunk_by(|row, next| Rc::ptr_eq(row.shape(), next.shape()));
        alike.filter_map(<[Map]>::first).flat_map(Map::keys)
    }
}

/// For the builtins to which an absent column is only missing data. Fails if no row has one of the
/// names, and a column differs from it only in case or spaces.
pub(in crate::builtins) fn check_spelling(
    reader: &'static str,
    items: &[Value],
    names: &[Text],
) -> Result<()> {
    let rows = || items.iter().filter_map(Value::to_map);
    for name in names {
        if rows().all(|row| row.get(name).is_none()) {
            let table = Table { reader, rows: rows().collect() };
            refuse_lookalike(reader, name, table.names())?;
        }
    }
    Ok(())
}

fn refuse_lookalike<'c>(
    reader: &str,
    name: &str,
    mut columns: impl Iterator<Item = &'c Text>,
) -> Result<()> {
    let fold = |name: &str| name.to_lowercase().replace(char::is_whitespace, "");
    let wanted = fold(name);
    let Some(column) = columns.find(|column| fold(column) == wanted) else { return Ok(()) };
    let name = visible(name);
    let column = visible(column);
    fail!("{reader}: no row has a column '{name}'; '{column}' differs only in case or spaces")
}

pub(super) fn cell(row: &Map, name: &Text) -> Value {
    row.get(name).cloned().into()
}

pub(super) fn cells<'a>(row: &'a Map, names: &'a [Text]) -> impl Iterator<Item = Value> + 'a {
    names.iter().map(|name| cell(row, name))
}

/// An argument that is a column's name or a list of names.
pub(super) fn named(args: &Args, position: usize) -> Result<Keys> {
    let names = match args.get(position) {
        Value::List(names) => names,
        name => std::slice::from_ref(name),
    };
    let names: Option<Keys> = names.iter().map(|name| name.as_text().cloned()).collect();
    names.ok_or_else(|| args.invalid(position, "must be a column's name or a list of names"))
}
