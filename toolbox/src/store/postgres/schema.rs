//! Making and upgrading a toolbox's tables, which have a schema of their own.
//!
//! Invariant: an upgrade is one transaction under the store's write lock, so replicas can start together.

use std::io;

use synsema_runtime::internal::postgres::HostConnection;

use super::Address;
use super::link::run;
use crate::store::sql::Fault;

/// Step N turns version N into version N + 1. A step that was released never changes.
const MIGRATIONS: &[&str] = &[include_str!("version_1.sql")];

pub(super) const VERSION: u32 = MIGRATIONS.len() as u32;

/// The server cuts a longer name short, so two toolboxes could share one.
const MAX_NAME_BYTES: usize = 63;

/// A toolbox's schema, quoted.
pub(super) fn name_of(toolbox: &str) -> io::Result<String> {
    const PREFIX: &str = "synsema_";
    let most = MAX_NAME_BYTES - PREFIX.len();
    if toolbox.len() > most || toolbox.contains(char::is_control) {
        let rule =
            format!("a toolbox's name there has at most {most} bytes, and no control character");
        return Err(io::Error::other(rule));
    }
    Ok(format!(r#""{PREFIX}{}""#, toolbox.replace('"', r#""""#)))
}

/// Readies a new connection, and the tables if need be.
pub(super) fn prepare(connection: &mut HostConnection, address: &Address) -> Result<(), Fault> {
    // A replica that hangs or whose machine vanishes must not keep the write lock, or its turns, for long.
    // An entry that a call was told is logged must outlast a crash of the server, whatever its default.
    connection.run_script(&format!(
        "SET search_path = {};
         SET idle_in_transaction_session_timeout = '10s';
         SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
         SET default_transaction_isolation = 'read committed';
         SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
        address.schema
    ))?;
    if version(connection)? != VERSION {
        migrate(connection, address)?;
    }
    Ok(())
}

fn migrate(connection: &mut HostConnection, address: &Address) -> Result<(), Fault> {
    // The lock is the session's and comes first, since a transaction that had waited for it would go on
    // with the catalog as it was before.
    connection.run_script(&format!("SELECT pg_advisory_lock({})", address.write_lock()))?;
    connection.run_script("BEGIN")?;

    // Read under the lock, since another replica may have just upgraded it.
    let found = version(connection)?;
    let steps = MIGRATIONS.get(found as usize..).ok_or(Fault::Newer { found, known: VERSION })?;
    // A role that may not make schemas can be given this one, and `IF NOT EXISTS` would still refuse it.
    if connection.run_script("SELECT current_schema() IS NULL")? == ["t"] {
        connection.run_script(&format!("CREATE SCHEMA {}", address.schema))?;
    }
    if found == 0 {
        connection.run_script("CREATE TABLE store_version (version bigint NOT NULL); INSERT INTO store_version VALUES (0)")?;
    }
    for step in steps {
        connection.run_script(step)?;
    }
    connection.run_script(&format!(
        "UPDATE store_version SET version = {VERSION}; COMMIT; SELECT pg_advisory_unlock({})",
        address.write_lock()
    ))?;
    Ok(())
}

/// It is 0 before there are any tables.
fn version(connection: &mut HostConnection) -> Result<u32, Fault> {
    if connection.run_script("SELECT to_regclass('store_version') IS NULL")? == ["t"] {
        return Ok(0);
    }
    let (rows, _) = run(connection, "SELECT version FROM store_version", &[])?;
    let version =
        rows.first().ok_or_else(|| Fault::Damaged("it has no version".into()))?.integer(0)?;
    Ok(version.try_into().unwrap_or(u32::MAX))
}
