//! SQLite as an [`Engine`].

use rusqlite::Connection;

use super::authorizer::{Kind, Phase};
use super::session::Session;
use super::statement::Compiled;
use super::values;
use crate::error::{Error, Result};
use crate::gate::database::Databases;
use crate::gate::database::engine::{
    Access, Answer, Attempt, Engine, Executed, Failure, Nesting, Request, Tried,
};
use crate::gate::files::{DatabaseFile, Presence};
use crate::value::Value;

const TABLE_NAMES: &str = r"SELECT name FROM sqlite_schema
    WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name";

pub(super) struct Sqlite {
    /// A database in memory has none.
    file: Option<DatabaseFile>,
    session: Session,
    /// The file is still to be made, and the session is an empty database in memory.
    is_placeholder: bool,
}

impl Sqlite {
    pub(super) fn new(file: Option<DatabaseFile>, session: Session) -> Self {
        Self { file, session, is_placeholder: false }
    }

    pub(super) fn placeholder(file: DatabaseFile, session: Session) -> Self {
        Self { file: Some(file), session, is_placeholder: true }
    }

    fn is_writable(&self) -> bool {
        self.file.as_ref().is_none_or(DatabaseFile::is_writable)
    }

    fn run_own(&self, call: &Databases, sql: &str) -> Result<()> {
        let ran = self.session.during(Phase::Trusted, || self.session.trusted().execute_batch(sql));
        ran.map_err(|fault| call.failed(fault))
    }

    fn run_query(&self, call: &Databases, request: Request) -> Result<Executed, Failure> {
        let mut compiled = Compiled::new(call, &self.session, request)?;
        if compiled.writes() || !compiled.kind.is_ordinary() {
            let message = format!("{}: attempt to write a readonly database", call.builtin);
            return Err(Failure::Refused(Error::new(message)));
        }
        compiled.run()
    }
}

impl Engine for Sqlite {
    fn permit(&self, call: &Databases) -> Result<Access> {
        let Some(file) = &self.file else { return call.permit_memory() };
        let may_write = call.files.judge_database(file)?;
        Ok(if may_write { Access::ReadWrite } else { Access::ReadOnly })
    }

    fn target(&self) -> Option<&str> {
        self.file.as_ref().filter(|file| file.is_writable()).map(DatabaseFile::path)
    }

    fn run(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure> {
        Compiled::new(call, &self.session, request)?.run()
    }

    fn run_read_only(&mut self, call: &Databases, request: Request) -> Result<Executed, Failure> {
        // SQLite itself refuses to write a file that it opened read-only.
        if !self.is_writable() {
            return self.run(call, request);
        }
        // The pragma stops the few functions that write from inside a query.
        let was_query_only = self.session.is_query_only();
        self.run_own(call, "PRAGMA query_only = true").map_err(Failure::Refused)?;
        let outcome = self.run_query(call, request);
        self.run_own(call, &format!("PRAGMA query_only = {was_query_only}"))
            .map_err(Failure::Failed)?;
        outcome
    }

    fn attempt(&mut self, call: &Databases, request: Request) -> Result<Attempt, Failure> {
        let mut compiled = Compiled::new(call, &self.session, request)?;
        // A placeholder would lose a pragma's setting, so that needs the real file too.
        let needs_file = self.is_placeholder && !compiled.kind.is_ordinary();
        if !(compiled.writes() || needs_file) || request.batch.is_empty() {
            return compiled.run().map(Attempt::Done);
        }
        // Nobody is asked about parameters that would be refused. A person is shown all of a batch.
        let is_shown_alone = call.gate.trial().is_some() && self.is_idle();
        let checked = if is_shown_alone { request.batch.len() } else { 1 };
        for parameters in request.batch.iter().take(checked) {
            compiled.bind(parameters).map_err(Failure::Refused)?;
        }
        Ok(if compiled.kind.can_be_counted() { Attempt::Writes } else { Attempt::CannotBeTried })
    }

    fn try_write(&mut self, call: &Databases, request: Request) -> Result<Tried, Failure> {
        let mut compiled = Compiled::new(call, &self.session, request)?;
        let executed = compiled.run()?;
        // A pragma changes no rows that SQLite counts, and what it gives is a query's answer.
        if !compiled.kind.can_be_counted() {
            return Ok(Tried { executed, changed_rows: None, returned: Vec::new() });
        }
        let returned = match request.answer {
            Answer::Rows => executed.cells(),
            // After a statement that inserted nothing, the id is still that of an earlier one.
            Answer::CountAndId if compiled.kind == Kind::Insert && executed.rows_affected > 0 => {
                vec![executed.last_id.into()]
            }
            Answer::CountAndId | Answer::Count => Vec::new(),
        };
        Ok(Tried { changed_rows: Some(executed.rows_affected as u64), returned, executed })
    }

    fn table_names(&mut self, call: &Databases) -> Result<Vec<Value>, Failure> {
        let names =
            self.session.during(Phase::Trusted, || read_table_names(self.session.trusted()));
        names.map_err(|fault| Failure::Failed(call.failed(fault)))
    }

    fn begin(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        match nesting {
            // The lock is taken at once, since SQLite does not wait for it after a transaction has read.
            Nesting::Outermost => self.run_own(call, "BEGIN IMMEDIATE"),
            Nesting::Inner => self.run_own(call, "SAVEPOINT level"),
        }
    }

    fn commit(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        match nesting {
            // No write was announced, so there is none to keep.
            Nesting::Outermost if self.session.is_held_back() => self.run_own(call, "ROLLBACK"),
            Nesting::Outermost => self.run_own(call, "COMMIT"),
            Nesting::Inner => self.run_own(call, "RELEASE level"),
        }
    }

    fn roll_back(&mut self, call: &Databases, nesting: Nesting) -> Result<()> {
        match nesting {
            Nesting::Outermost => self.run_own(call, "ROLLBACK"),
            Nesting::Inner => self.run_own(call, "ROLLBACK TO level; RELEASE level"),
        }
    }

    fn is_idle(&self) -> bool {
        self.session.trusted().is_autocommit()
    }

    fn check_deferred_constraints(&mut self, call: &Databases) -> Result<()> {
        if self.session.has_broken_foreign_key() {
            fail!("{}: FOREIGN KEY constraint failed", call.builtin);
        }
        Ok(())
    }

    fn is_placeholder(&self) -> bool {
        self.is_placeholder
    }

    fn allow_writes(&mut self, call: &Databases) -> Result<()> {
        if self.is_placeholder
            && let Some(file) = &self.file
        {
            self.session = call.connect(file, Presence::Missing)?;
            self.is_placeholder = false;
        }
        self.session.hold_back(false);
        Ok(())
    }

    fn copy_for_test(&mut self, call: &Databases) -> Result<Box<dyn Engine>> {
        let image = self.session.image().map_err(|fault| call.failed(fault))?;
        Ok(Box::new(Self::new(self.file.clone(), call.in_memory(image, self.is_writable())?)))
    }

    /// A rehearsal's copy goes to the stage, so that a test finds its own rows when it opens it again.
    fn close(&mut self, call: &Databases) -> Result<()> {
        match &self.file {
            Some(file) if file.is_writable() && call.gate.mode.is_rehearsal() => {
                let image = self.session.image().map_err(|fault| call.failed(fault))?;
                call.files.stage_database(file, &image)
            }
            _ => Ok(()),
        }
    }
}

fn read_table_names(connection: &Connection) -> rusqlite::Result<Vec<Value>> {
    let mut statement = connection.prepare(TABLE_NAMES)?;
    let names = statement.query_map([], |row| row.get_ref(0).map(values::from_sql))?;
    names.collect()
}
