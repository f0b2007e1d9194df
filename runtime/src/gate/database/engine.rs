//! What the gate needs of a kind of database.
//!
//! Invariant: an engine commits no write of a supervised run but through [`Engine::run`] or
//! [`Engine::commit`], and the gate asks its supervisor before it uses either for one.

use super::Databases;
use crate::error::{Error, Result};
use crate::value::{Map, Value};

/// One open connection. Each method is given the call of the builtin that it serves.
pub(super) trait Engine {
    /// Judges the connection's scope under the layers that are in force now.
    fn permit(&self, call: &Databases) -> Result<Access>;

    /// The database as a step names it, unless no write through this connection can last.
    fn target(&self) -> Option<&str>;

    /// The database's URL, if it is on a server, which sees every statement.
    fn server(&self) -> Option<&str> {
        None
    }

    fn run(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure>;

    /// Runs a statement, which fails if it would write.
    fn run_read_only(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure>;

    /// Runs a statement unless it would write. One that would leaves no trace, and spoils nothing.
    fn attempt(&mut self, call: &Databases, request: Request) -> Result<Attempt, Failure>;

    /// Runs a write inside a transaction, and finds what a person is to be told of it.
    fn try_write(&mut self, call: &Databases, request: Request) -> Result<Tried, Failure>;

    /// Sorted.
    fn table_names(&mut self, call: &Databases) -> Result<Vec<Value>, Failure>;

    fn begin(&mut self, call: &Databases, nesting: Nesting) -> Result<()>;

    fn commit(&mut self, call: &Databases, nesting: Nesting) -> Result<()>;

    fn roll_back(&mut self, call: &Databases, nesting: Nesting) -> Result<()>;

    /// Whether the database has no transaction under way, as after it has ended one by itself.
    fn is_idle(&self) -> bool;

    /// Fails if a constraint that was put off would stop the commit.
    fn check_deferred_constraints(&mut self, call: &Databases) -> Result<()>;

    /// Whether the database is still to be made, and an empty one stands in for it until then.
    fn is_placeholder(&self) -> bool {
        false
    }

    /// Hears that the supervisor has allowed a write. A placeholder gives way to the real database,
    /// which has no transaction yet.
    fn allow_writes(&mut self, _call: &Databases) -> Result<()> {
        Ok(())
    }

    /// A connection for one test of a rehearsal, which starts with what this one has.
    fn copy_for_test(&mut self, call: &Databases) -> Result<Box<dyn Engine>>;

    fn close(&mut self, _call: &Databases) -> Result<()> {
        Ok(())
    }
}

/// What the grants in force let a statement do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    ReadOnly,
    ReadWrite,
}

/// Whether a level is a transaction of its own, or a savepoint in another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    Outermost,
    Inner,
}

/// A statement that a builtin wants run once for each list of parameters, up to the first failure.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) text: &'a str,
    pub(super) batch: &'a [&'a [Value]],
    pub(super) answer: Answer,
}

/// What the builtin gives to the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    Rows,
    CountAndId,
    Count,
}

/// What a statement did.
#[derive(Default)]
pub(crate) struct Executed {
    pub(crate) rows_affected: usize,
    pub(crate) last_id: i64,
    pub(super) rows: Vec<Map>,
}

impl Executed {
    pub(super) fn cells(&self) -> Vec<Value> {
        self.rows.iter().flat_map(|row| row.values()).cloned().collect()
    }
}

pub(super) enum Attempt {
    Done(Executed),
    Writes,
    /// It may write, and would not do the same inside a transaction, so no trial can tell of it.
    CannotBeTried,
}

/// A write that has run, and is not committed.
pub(super) struct Tried {
    pub(super) executed: Executed,
    pub(super) changed_rows: Option<u64>,
    /// The new id or the cells that the write itself gave to the program.
    pub(super) returned: Vec<Value>,
}

/// Why a statement did not succeed.
pub(super) enum Failure {
    /// It never ran, so the transaction under way is unharmed.
    Refused(Error),
    /// It failed in the database, which spoils the transaction under way.
    Failed(Error),
    /// It failed because a transaction is under way.
    InsideTransaction(Error),
}

impl Failure {
    pub(super) fn into_error(self) -> Error {
        let (Self::Refused(error) | Self::Failed(error) | Self::InsideTransaction(error)) = self;
        error
    }
}
