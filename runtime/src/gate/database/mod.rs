//! Databases: SQLite's files, and those on a PostgreSQL server.
//!
//! Invariant: a connection holds no right. Each call judges its scope again, under the layers then
//! in force, and a supervisor hears of a write before it is committed.
//!
//! The rules for statements, transactions and trials are written once, against [`Engine`]. `sqlite` and
//! `server` each open their kind of database, and implement that trait.

mod description;
mod engine;
mod flow;
mod items;
mod rehearsal;
mod rows;
mod server;
mod sqlite;
mod statement;
mod transaction;
mod trial;

use std::cell::{RefCell, RefMut};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use synsema_bytecode::capability::{Capability, Use};

use self::description::TriedWrite;
use self::engine::{Access, Engine};
pub(crate) use self::items::CallerConnections;
use self::server::TestServer;
pub(crate) use self::server::{MockAnswer, MockDatabase, ServerUrl};
use self::transaction::Level;
use super::files::Files;
use super::{Gate, SqlStatement, Step, StepDetail};
use crate::error::{Error, Result};

/// The most connections that may be open at once.
const MAX_CONNECTIONS: usize = 256;

/// How a database is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    ReadWrite,
    ReadOnly,
    Memory,
}

/// Where a program says that a database is.
pub(crate) enum Address<'a> {
    /// An SQLite file, or `:memory:`.
    Path(&'a str),
    Server(Box<ServerUrl>),
}

/// A run's connections.
#[derive(Default)]
pub(super) struct Connections {
    /// The earliest comes first, and is the one that statements go to.
    open: RefCell<Vec<Database>>,
    /// The writes of the transaction under way, while the supervisor has yet to hear of them.
    tried_writes: RefCell<Vec<TriedWrite>>,
    /// What a rehearsal's top level left open, of which each test gets a copy.
    set_up: Option<Vec<Database>>,
    test_server: Rc<TestServer>,
    /// The run is one of tests, which may answer a server's statements themselves.
    is_testing: bool,
    deadline: Option<Instant>,
}

struct Database {
    name: Name,
    engine: Box<dyn Engine>,
    /// The supervisor has heard that the transaction under way writes.
    is_announced: bool,
    /// The transactions under way, outermost first.
    levels: Vec<Level>,
}

impl Database {
    fn new(name: Name, engine: Box<dyn Engine>) -> Self {
        Self { name, engine, is_announced: false, levels: Vec::new() }
    }
}

/// What a connection was opened on. It is the same for every spelling of the address.
#[derive(Clone, PartialEq, Eq)]
enum Name {
    Path(PathBuf),
    Server { host: String, port: u16, database: String, user: String },
}

/// The databases, as one call of a builtin may use them.
pub(crate) struct Databases<'a> {
    gate: &'a Gate,
    files: Files<'a>,
    builtin: &'static str,
}

impl<'a> Databases<'a> {
    /// Fails if the host gives the program no databases.
    pub(crate) fn new(gate: &'a Gate, builtin: &'static str) -> Result<Self> {
        Ok(Self { gate, files: Files::new(gate, builtin)?, builtin })
    }

    pub(crate) fn open(&self, address: Address, mode: Mode) -> Result<()> {
        let name = self.name_of(&address);
        match address {
            Address::Path(path) => self.open_sqlite(name, path, mode),
            Address::Server(url) => self.open_server(name, *url, mode),
        }
    }

    /// Connects to a database that has been judged, unless it is open already.
    fn add(&self, name: Name, connect: impl FnOnce() -> Result<Box<dyn Engine>>) -> Result<()> {
        let open = self.gate.connections.open.borrow();
        if open.iter().any(|database| database.name == name) {
            return Ok(());
        }
        if open.len() >= MAX_CONNECTIONS {
            fail!("db_open: at most {MAX_CONNECTIONS} databases can be open at once");
        }
        // Connecting may be a step, before which another connection's writes are asked for.
        drop(open);
        let database = Database::new(name, connect()?);
        self.gate.connections.open.borrow_mut().push(database);
        Ok(())
    }

    /// Closes the connection that was opened on an address, or else the earliest.
    pub(crate) fn close(&self, address: Option<Address>) -> Result<()> {
        let name = address.map(|address| self.name_of(&address));
        let mut open = self.gate.connections.open.borrow_mut();
        let is_meant = |database: &Database| match &name {
            Some(name) => database.name == *name,
            None => true,
        };
        let Some(position) = open.iter().position(is_meant) else { return Ok(()) };
        if open.get(position).is_some_and(Database::is_in_transaction) {
            fail!("db_close: the database cannot be closed inside sql_transaction");
        }
        open.remove(position).engine.close(self)
    }

    fn name_of(&self, address: &Address) -> Name {
        match address {
            Address::Path(path) => Name::Path(self.absolute_path(path)),
            Address::Server(url) => url.name(),
        }
    }

    fn earliest(&self) -> Result<RefMut<'a, Database>> {
        let open = self.gate.connections.open.borrow_mut();
        RefMut::filter_map(open, |open| open.first_mut())
            .map_err(|_| Error::new("No database connection; call db_open first"))
    }

    /// Judges the use of a database that is no file, as `db` or else as `db.read`.
    fn permit(&self, wanted: &Use) -> Result<Access> {
        if self.gate.database_capability(wanted) == Capability::DbRead {
            self.gate.permit(self.builtin, &wanted.read_only())?;
            return Ok(Access::ReadOnly);
        }
        self.gate.permit(self.builtin, wanted)?;
        Ok(Access::ReadWrite)
    }

    /// Asks the supervisor's leave to write. With no statement, the write is not described.
    fn announce(&self, target: &str, statements: Vec<SqlStatement>) -> Result<()> {
        let step = Step::SqlWrite { database: target.to_owned() };
        self.gate.ask_to_take(step, || StepDetail::Sql { statements })
    }

    fn deadline(&self) -> Option<Instant> {
        self.gate.connections.deadline
    }
}

impl Gate {
    /// What a use of `db` is judged as: `db.read` if only that is granted, and otherwise `db`.
    pub(in crate::gate) fn database_capability(&self, wanted: &Use) -> Capability {
        if !self.allows(wanted) && self.allows(&wanted.read_only()) {
            return Capability::DbRead;
        }
        Capability::Db
    }

    /// Says when a statement that is still running must be interrupted.
    pub(crate) fn limit_statements(&mut self, deadline: Option<Instant>) {
        self.connections.deadline = deadline;
    }

    /// Ends every connection, so that SQLite folds its log into the file and removes it.
    pub(crate) fn close_databases(&mut self) {
        self.connections = Connections::default();
    }
}
