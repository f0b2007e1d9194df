//! A program's statement on a live connection.

use synsema_bytecode::escape::visible;

use super::decode::RowReader;
use super::encode;
use super::syntax::Sql;
use crate::error::{Error, Limit};
use crate::gate::database::engine::{Answer, Executed, Failure, Request};
use crate::gate::postgres::{ClientError, Completion, Connection, SqlState};
use crate::value::Value;

/// Why a statement did not succeed, before the builtin's name is put to it.
pub(super) enum Fault {
    /// It never ran.
    Refused(String),
    Client(ClientError),
    /// It ran read-only and wrote all the same, and that has been rolled back.
    Wrote,
}

/// What a statement did, with the server's last word on it.
#[derive(Default)]
pub(super) struct Ran {
    pub(super) executed: Executed,
    pub(super) completion: Completion,
}

/// Runs a statement for each list of parameters. If any of them is refused, it runs for none.
pub(super) fn run(connection: &mut Connection, sql: &Sql, request: Request) -> Result<Ran, Fault> {
    let statement = connection.prepare(&sql.text)?;
    let mut batch = Vec::new();
    for values in request.batch {
        check_count(values, statement.parameters.len())?;
        let mut parameters = Vec::new();
        for (position, (value, kind)) in values.iter().zip(&statement.parameters).enumerate() {
            parameters.push(encode::encode(value, kind).map_err(|why| refused_at(position, &why))?);
        }
        batch.push(parameters);
    }

    let mut reader = RowReader::new(&statement.columns);
    let mut ran = Ran::default();
    for parameters in &batch {
        ran.completion = connection.execute(&statement, parameters, |row| {
            if request.answer == Answer::Rows {
                ran.executed.rows.push(reader.read(row)?);
            }
            Ok(())
        })?;
        ran.executed.rows_affected += ran.completion.rows();
    }
    Ok(ran)
}

pub(super) fn check_count(values: &[Value], wanted: usize) -> Result<(), Fault> {
    if values.len() == wanted {
        return Ok(());
    }
    let given = values.len();
    Err(Fault::Refused(format!(
        "wrong number of parameters: the statement has {wanted}, got {given}"
    )))
}

pub(super) fn refused_at(position: usize, why: &str) -> Fault {
    Fault::Refused(format!("parameter {} {why}", position + 1))
}

/// Runs `work` under a savepoint, so that its failure leaves the transaction able to go on.
pub(super) fn under_savepoint<T>(
    connection: &mut Connection,
    work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
) -> Result<T, Fault> {
    connection.run_script("SAVEPOINT statement")?;
    let outcome = work(connection);
    conclude(connection, outcome, "RELEASE statement", "ROLLBACK TO statement; RELEASE statement")
}

/// Runs one script after a success and another after a failure, whose error is the one to tell.
pub(super) fn conclude<T>(
    connection: &mut Connection,
    outcome: Result<T, Fault>,
    keep: &str,
    undo: &str,
) -> Result<T, Fault> {
    let kept = outcome.and_then(|value| {
        connection.run_script(keep)?;
        Ok(value)
    });
    if kept.is_err() && connection.is_in_transaction() {
        connection.run_script(undo)?;
    }
    kept
}

impl From<ClientError> for Fault {
    fn from(cause: ClientError) -> Self {
        Self::Client(cause)
    }
}

impl Fault {
    pub(super) fn into_failure(self, builtin: &str) -> Failure {
        let error = |message: &str| Error::new(format!("{builtin}: {}", visible(message)));
        match self {
            Self::Refused(why) => Failure::Refused(error(&why)),
            Self::Wrote => Failure::Failed(error(
                "the statement wrote in a read-only transaction, and was rolled back",
            )),
            // Only the run's own deadline limits a statement.
            Self::Client(ClientError::TimedOut) => Failure::Failed(Limit::Time.into()),
            Self::Client(cause) if cause.state() == Some(SqlState::InsideTransaction) => {
                Failure::InsideTransaction(error(&cause.to_string()))
            }
            Self::Client(cause) => Failure::Failed(error(&cause.to_string())),
        }
    }
}
