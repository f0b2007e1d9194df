//! Values on their way into SQLite and out of it.

use std::rc::Rc;

use rusqlite::Statement;
use rusqlite::types::{ToSql, ValueRef};

use super::session::Fault;
use crate::gate::database::rows;
use crate::ops::display;
use crate::value::{Map, Value};

/// What a parameter is bound as, unless it is a collection or a task.
pub(super) fn to_sql(value: &Value) -> Option<Box<dyn ToSql + '_>> {
    let borrowed = match value {
        Value::Nothing => ValueRef::Null,
        Value::Int(number) => ValueRef::Integer(*number),
        Value::Float(number) => ValueRef::Real(number.get()),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
        Value::Secret(secret) => match secret.expose_value() {
            Value::Text(_) => ValueRef::Text(secret.expose()),
            _ => ValueRef::Blob(secret.expose()),
        },
        Value::List(_) | Value::Map(_) | Value::Module(_) => return None,
        other if other.is_task() => return None,
        other => return Some(Box::new(display(other).to_string())),
    };
    Some(Box::new(borrowed))
}

/// Invalid UTF-8 in a text becomes U+FFFD.
pub(super) fn from_sql(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Nothing,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) => (&*String::from_utf8_lossy(bytes)).into(),
        ValueRef::Blob(bytes) => bytes.to_vec().into(),
    }
}

/// Runs a statement to its end. Its rows share one set of keys.
pub(super) fn rows(statement: &mut Statement) -> rusqlite::Result<Vec<Map>> {
    let mut rows = statement.raw_query();
    let mut maps = Vec::new();
    let mut shape = None;
    while let Some(row) = rows.next()? {
        // A change of schema can change the columns, up to the first row.
        let (keys, columns) = shape.get_or_insert_with(|| rows::shape(row.as_ref().column_names()));
        let values = columns.iter().map(|&column| row.get_ref(column).map(from_sql));
        let values = values.collect::<Result<_, _>>()?;
        maps.push(Map::from_parts(Rc::clone(keys), values));
    }
    Ok(maps)
}

/// Takes secret parameters out of a message, as some of SQLite's functions quote their arguments.
pub(super) fn conceal(mut fault: Fault, parameters: &[Value]) -> Fault {
    let Fault::Sqlite(rusqlite::Error::SqliteFailure(_, Some(message))) = &mut fault else {
        return fault;
    };
    for parameter in parameters {
        let Value::Secret(secret) = parameter else { continue };
        // An empty text would be found between every two characters.
        if secret.is_empty() {
            continue;
        }
        let exposed = String::from_utf8_lossy(secret.expose());
        // SQLite may quote the value as a literal, in which an apostrophe is doubled.
        let quoted = exposed.replace('\'', "''");
        for spelling in [quoted, exposed.into_owned()] {
            *message = message.replace(&spelling, &display(parameter));
        }
    }
    fault
}
