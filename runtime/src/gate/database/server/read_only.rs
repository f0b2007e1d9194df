//! Running a statement so that it cannot write.
//!
//! Invariant: each statement gets a read-only transaction or savepoint of its own, so nothing that an
//! earlier one has set can matter. It is kept only if the server has given it no transaction id, which
//! every write needs. That also catches what servers before version 16 let through: a write to a large
//! object, and one that follows `RESET transaction_read_only` in the same statement.

use super::link::{self, Fault};
use crate::gate::postgres::Connection;

/// A cursor `WITH HOLD` would run its query during the commit, after the last check.
pub(super) const COMMIT: &str = "CLOSE ALL; COMMIT";

const OWN_TRANSACTION_ID: &str = "SELECT pg_catalog.txid_current_if_assigned()";

/// No function gives the id of a savepoint, but the session holds a lock on each id that it has.
const COUNT_TRANSACTION_IDS: &str = "\
    SELECT CASE WHEN pg_catalog.txid_current_if_assigned() IS NULL THEN 0 ELSE (\
        SELECT pg_catalog.count(*) FROM pg_catalog.pg_locks \
        WHERE locktype = 'transactionid' AND pid = pg_catalog.pg_backend_pid()\
    ) END";

pub(super) fn run<T>(
    connection: &mut Connection,
    work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
) -> Result<T, Fault> {
    if connection.is_in_transaction() {
        // The server makes the transaction writable again when the savepoint ends, in either way.
        return link::under_savepoint(connection, |connection| {
            let start = format!("SET TRANSACTION READ ONLY; {COUNT_TRANSACTION_IDS}");
            let before = connection.run_script(&start)?;
            let value = work(connection)?;
            let after = connection.run_script(COUNT_TRANSACTION_IDS)?;
            if after == before { Ok(value) } else { Err(Fault::Wrote) }
        });
    }
    connection.run_script("BEGIN READ ONLY")?;
    let outcome = work(connection).and_then(|value| {
        let id = connection.run_script(OWN_TRANSACTION_ID)?;
        if id == [""] { Ok(value) } else { Err(Fault::Wrote) }
    });
    link::conclude(connection, outcome, COMMIT, "ROLLBACK")
}
