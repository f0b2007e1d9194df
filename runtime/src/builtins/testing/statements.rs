//! What `test_sql` takes, and what `test_statements` gives.

use crate::builtins::Args;
use crate::error::Result;
use crate::gate::database::{MockAnswer, MockDatabase};
use crate::value::{Map, Value};

pub(super) fn answer(args: &Args) -> Result<MockAnswer> {
    let items = match args.get(1) {
        Value::List(items) => items,
        Value::Int(_) => {
            return Ok(MockAnswer { rows: Vec::new(), rows_affected: args.natural(1)? });
        }
        _ => return Err(args.mismatch(1, "a list of maps, or a number of changed rows")),
    };
    let mut rows = Vec::new();
    for item in items.iter() {
        let fault = || args.invalid(1, &format!("must hold only maps, got {}", item.type_name()));
        rows.push(item.to_map().ok_or_else(fault)?);
    }
    Ok(MockAnswer { rows_affected: rows.len(), rows })
}

pub(super) fn received(database: &MockDatabase) -> Value {
    let mut statements = Vec::new();
    for (sql, values) in database.received() {
        statements
            .push(Value::from(Map::from_iter([("sql", sql.into()), ("values", values.into())])));
    }
    statements.into()
}
