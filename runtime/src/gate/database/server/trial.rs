//! Counting what a tried write changes on a server.

use super::link::{self, Fault};
use super::syntax::Sql;
use crate::gate::database::engine::{Request, Tried};
use crate::gate::postgres::Connection;

const ROWS_CHANGED_SO_FAR: &str = "SELECT pg_catalog.sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_catalog.pg_stat_xact_user_tables";

/// Runs a write in the transaction under way.
pub(super) fn try_write(
    connection: &mut Connection,
    sql: &Sql,
    request: Request,
) -> Result<Tried, Fault> {
    let before = rows_changed_so_far(connection)?;
    let ran = link::run(connection, sql, request)?;
    let command = ran.completion.command();
    let changed_rows = match command {
        "INSERT" | "UPDATE" | "DELETE" | "MERGE" => Some(ran.executed.rows_affected as u64),
        "TRUNCATE" => None,
        // The count of a `SELECT` is of the rows that it gave, whatever its functions have written.
        _ => Some(rows_changed_so_far(connection)?.saturating_sub(before)),
    };
    // A query that locks its rows is refused as a write, but it gives only what was there before.
    let is_query = command == "SELECT" && sql.locks_rows;
    let returned = if is_query { Vec::new() } else { ran.executed.cells() };
    Ok(Tried { executed: ran.executed, changed_rows, returned })
}

fn rows_changed_so_far(connection: &mut Connection) -> Result<u64, Fault> {
    let row = connection.run_script(ROWS_CHANGED_SO_FAR)?;
    // With no table at all, the sum is NULL.
    Ok(row.first().and_then(|sum| sum.parse().ok()).unwrap_or(0))
}
