//! SQLite databases.
//!
//! Invariant: a connection holds no right. Each call judges its scope again, under the layers then
//! in force, and a supervisor hears of a write to a file before it is committed.

mod authorizer;
mod description;
mod placeholder;
mod recovery;
mod rehearsal;
mod session;
mod statement;
mod transaction;
mod trial;
mod values;

use std::cell::{Cell, RefCell, RefMut};
use std::path::PathBuf;
use std::time::Instant;

use synsema_bytecode::capability::{NormalPath, Use};

use self::authorizer::MEMORY;
use self::description::TriedWrite;
use self::rehearsal::Snapshot;
use self::session::{Fault, Session};
use self::transaction::Level;
use super::files::{DatabaseFile, Files, Presence};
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

/// A run's connections.
#[derive(Default)]
pub(super) struct Connections {
    /// The earliest comes first, and is the one that statements go to.
    open: RefCell<Vec<Database>>,
    /// The writes of the transaction under way, while the supervisor has yet to hear of them.
    tried_writes: RefCell<Vec<TriedWrite>>,
    /// What each test of a rehearsal starts with.
    snapshots: Option<Vec<Snapshot>>,
    deadline: Option<Instant>,
}

struct Database {
    origin: Origin,
    session: Session,
    /// The file is still to be made, and an empty database in memory stands in for it until then.
    is_placeholder: bool,
    /// The supervisor has heard that the transaction under way, or the next statement, writes.
    is_announced: Cell<bool>,
    /// The transactions under way, outermost first.
    levels: Vec<Level>,
}

impl Database {
    fn new(origin: Origin, session: Session) -> Self {
        Self {
            origin,
            session,
            is_placeholder: false,
            is_announced: Cell::new(false),
            levels: Vec::new(),
        }
    }
}

/// What a connection was opened on.
#[derive(Clone)]
struct Origin {
    /// The same for every spelling of its path.
    name: PathBuf,
    /// A database in memory has none.
    file: Option<DatabaseFile>,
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

    pub(crate) fn open(&self, path: &str, mode: Mode) -> Result<()> {
        self.refuse_uri(path)?;
        let judged = if mode == Mode::Memory || path == MEMORY {
            self.permit_memory()?;
            None
        } else {
            Some(self.files.permit_database(path, mode == Mode::ReadWrite)?)
        };
        let (file, presence) = judged.unzip();
        let origin = Origin { name: self.name_of(path), file };

        // Opening a database again does nothing, but it was still judged above.
        let open = self.gate.connections.open.borrow();
        if open.iter().any(|database| database.origin.name == origin.name) {
            return Ok(());
        }
        if open.len() >= MAX_CONNECTIONS {
            fail!("db_open: at most {MAX_CONNECTIONS} databases can be open at once");
        }
        // Connecting may be a step, before which another connection's writes are asked for.
        drop(open);

        // Making the file is a write, which a supervised call that only queries must not do.
        let is_placeholder = presence == Some(Presence::Missing)
            && self.gate.mode.is_supervised()
            && !self.gate.mode.is_rehearsal();
        let session = match (&origin.file, presence) {
            (Some(file), Some(presence)) if !is_placeholder => self.connect(file, presence)?,
            _ => self.in_memory(Vec::new(), true)?,
        };
        let database = Database { is_placeholder, ..Database::new(origin, session) };
        self.gate.connections.open.borrow_mut().push(database);
        Ok(())
    }

    /// Refuses a `file:` URI or a server's URL, which would otherwise be taken for a file's name.
    fn refuse_uri(&self, path: &str) -> Result<()> {
        if path.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            fail!("db_open: a file: URI is not supported; give the path");
        }
        if path.contains("://") {
            // A server that is not granted is a denial first, and is recorded as one.
            let wanted = Use::database(path, self.gate.anchors());
            if wanted.to_grant().fixed_path().is_none() {
                self.gate.check(self.builtin, &wanted)?;
            }
            fail!("db_open: a URL is not supported; give the path of an SQLite file");
        }
        Ok(())
    }

    /// Closes the connection that was opened on a path, or else the earliest.
    pub(crate) fn close(&self, path: Option<&str>) -> Result<()> {
        let name = path.map(|path| self.name_of(path));
        let mut open = self.gate.connections.open.borrow_mut();
        let is_meant = |database: &Database| match &name {
            Some(name) => database.origin.name == *name,
            None => true,
        };
        let Some(position) = open.iter().position(is_meant) else { return Ok(()) };
        if open.get(position).is_some_and(Database::is_in_transaction) {
            fail!("db_close: the database cannot be closed inside sql_transaction");
        }
        self.keep_if_rehearsed(open.remove(position))
    }

    /// The earliest connection, if its scope is granted here and now.
    fn permitted(&self) -> Result<RefMut<'a, Database>> {
        let database = self.earliest()?;
        match &database.origin.file {
            Some(file) => self.files.judge_database(file)?,
            None => self.permit_memory()?,
        }
        Ok(database)
    }

    fn earliest(&self) -> Result<RefMut<'a, Database>> {
        let open = self.gate.connections.open.borrow_mut();
        RefMut::filter_map(open, |open| open.first_mut())
            .map_err(|_| Error::new("No database connection; call db_open first"))
    }

    fn permit_memory(&self) -> Result<()> {
        self.gate.permit(self.builtin, &Use::database(MEMORY, self.gate.anchors()))
    }

    fn name_of(&self, path: &str) -> PathBuf {
        if path == MEMORY {
            return MEMORY.into();
        }
        let written = NormalPath::new(path, self.gate.anchors());
        let absolute = self.gate.host().working_directory.join(written.as_str());
        NormalPath::real(&absolute.to_string_lossy()).as_str().into()
    }

    /// Opens the file itself, or a copy in memory where the disk must stay as it is.
    fn connect(&self, file: &DatabaseFile, presence: Presence) -> Result<Session> {
        let is_copied = self.gate.mode.is_rehearsal() || !file.is_writable();
        match presence {
            Presence::Staged if is_copied => {
                return self.in_memory(self.files.read_database(file)?, file.is_writable());
            }
            Presence::OnDisk if self.gate.mode.is_rehearsal() => {
                return self.in_memory(self.committed_image(file)?, file.is_writable());
            }
            Presence::Missing if is_copied => return self.in_memory(Vec::new(), true),
            Presence::Missing => self.files.create_database(file)?,
            // SQLite sees only the disk, so what is staged must get there first.
            Presence::Staged => self.announce_write(file)?,
            Presence::OnDisk => {}
        }
        // Rolling back writes what the journal holds, so it must not reach a file that is protected.
        let may_recover = !file.is_writable() && self.files.may_write_database(file);
        let locks = file.keep_locks()?;
        let session = Session::on_disk(file, locks, may_recover, self.deadline())
            .map_err(|fault| self.failed(fault))?;
        // Until the supervisor has heard of a write, nothing that SQLite does may be committed.
        session.hold_back(file.is_writable() && self.gate.mode.is_supervised());
        if file.is_writable() && self.gate.trial().is_some() {
            session.delay_spilling().map_err(|fault| self.failed(fault))?;
        }
        Ok(session)
    }

    fn in_memory(&self, image: Vec<u8>, is_writable: bool) -> Result<Session> {
        Session::in_memory(image, is_writable, self.deadline()).map_err(|fault| self.failed(fault))
    }

    /// Asks for a write that is not described, or that only makes the file.
    fn announce_write(&self, file: &DatabaseFile) -> Result<()> {
        self.announce_statements(file, Vec::new())
    }

    fn announce_statements(
        &self,
        file: &DatabaseFile,
        statements: Vec<SqlStatement>,
    ) -> Result<()> {
        let step = Step::SqlWrite { database: file.path().to_owned() };
        self.gate.ask_to_take(step, || StepDetail::Sql { statements })
    }

    fn deadline(&self) -> Option<Instant> {
        self.gate.connections.deadline
    }

    fn failed(&self, fault: impl Into<Fault>) -> Error {
        fault.into().into_error(self.builtin)
    }
}

impl Gate {
    /// Says when a statement that is still running must be interrupted.
    pub(crate) fn limit_statements(&mut self, deadline: Option<Instant>) {
        self.connections.deadline = deadline;
    }

    /// Ends every connection, so that SQLite folds its log into the file and removes it.
    pub(crate) fn close_databases(&mut self) {
        self.connections = Connections::default();
    }
}
