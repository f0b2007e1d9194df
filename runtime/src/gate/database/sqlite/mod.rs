//! Opening SQLite databases.
//!
//! Invariant: a supervised call makes a missing file only after the supervisor has allowed a write to
//! it. A rehearsal never opens a program's file, and works on a copy in memory.

mod authorizer;
mod engine;
mod recovery;
mod session;
mod statement;
mod values;

use std::path::PathBuf;

use synsema_bytecode::capability::{NormalPath, Use};

use self::authorizer::MEMORY;
use self::engine::Sqlite;
use self::session::{Fault, Session};
use super::engine::Access;
use super::{Databases, Mode, Name};
use crate::error::{Error, Result};
use crate::gate::files::{DatabaseFile, Presence};

impl Databases<'_> {
    pub(super) fn open_sqlite(&self, name: Name, path: &str, mode: Mode) -> Result<()> {
        self.refuse_uri(path)?;
        if mode == Mode::Memory || path == MEMORY {
            self.permit_memory()?;
            return self
                .add(name, || Ok(Box::new(Sqlite::new(None, self.in_memory(Vec::new(), true)?))));
        }
        let (file, presence) = self.files.permit_database(path, mode == Mode::ReadWrite)?;
        // Making the file is a write, which a supervised call that only queries must not do.
        let needs_placeholder = presence == Presence::Missing
            && self.gate.mode.is_supervised()
            && !self.gate.mode.is_rehearsal();
        self.add(name, || {
            if needs_placeholder {
                return Ok(Box::new(Sqlite::placeholder(file, self.in_memory(Vec::new(), true)?)));
            }
            let session = self.connect(&file, presence)?;
            Ok(Box::new(Sqlite::new(Some(file), session)))
        })
    }

    /// Refuses a `file:` URI or another kind of server's URL, which would otherwise be taken for a file's name.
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
            fail!(
                "db_open: this kind of URL is not supported; give a postgres:// URL or an SQLite file"
            );
        }
        Ok(())
    }

    fn permit_memory(&self) -> Result<Access> {
        self.permit(&Use::database(MEMORY, self.gate.anchors()))
    }

    pub(super) fn absolute_path(&self, path: &str) -> PathBuf {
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
            Presence::Staged => self.announce(file.path(), Vec::new())?,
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

    fn failed(&self, fault: impl Into<Fault>) -> Error {
        fault.into().into_error(self.builtin)
    }
}
