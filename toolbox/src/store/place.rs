//! Where a store is, and opening it.

use std::ffi::OsString;
use std::fmt;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use synsema_bytecode::capability::is_postgres_url;

use super::Store;
use super::postgres::{Address, Postgres, SharedTurns};
use super::sql::{Database, SqlStore, Tables};
use super::sqlite::{Sqlite, StoreFile};
use crate::model::{Clock, Error, Patience, Result};

/// The path of an SQLite file, or a `postgres://` URL.
#[derive(Clone, PartialEq, Eq)]
pub struct StoreAddress(OsString);

impl<T: Into<OsString>> From<T> for StoreAddress {
    fn from(written: T) -> Self {
        Self(written.into())
    }
}

/// It may hold a password.
impl fmt::Debug for StoreAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreAddress").finish_non_exhaustive()
    }
}

/// The place of one toolbox's store, which need not exist.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct StorePlace {
    kind: Place,
    /// The toolbox's real path.
    toolbox: PathBuf,
}

#[derive(Clone, PartialEq, Eq)]
enum Place {
    File(StoreFile),
    Postgres(Arc<Address>),
}

impl StorePlace {
    pub(crate) fn usual(state_folder: &Path, toolbox: &Path) -> Self {
        Self {
            kind: Place::File(StoreFile::usual(state_folder, toolbox)),
            toolbox: toolbox.to_owned(),
        }
    }

    /// `name` is what the toolbox is kept under, where a store holds many.
    pub(crate) fn named(
        StoreAddress(written): &StoreAddress,
        toolbox: &Path,
        name: Option<&str>,
    ) -> Result<Self> {
        let text = written.to_string_lossy();
        let kind = if is_postgres_url(&text) {
            Place::Postgres(Arc::new(Address::new(&text, name)?))
        } else if text.contains(":/") || text.contains("password=") {
            // Taken for a path, a mistyped URL would become a file's name, with its password.
            return Err(Error::BadStore(
                "it must be a file's path, or a URL that starts with `postgres://`".into(),
            ));
        } else if text.starts_with('~') {
            return Err(Error::BadStore(
                "no shell has expanded its `~`; write the whole path".into(),
            ));
        } else {
            let file = Path::new(written);
            Place::File(StoreFile(path::absolute(file).map_err(Error::cannot("find", file))?))
        };
        Ok(Self { kind, toolbox: toolbox.to_owned() })
    }

    /// For messages. It holds no password.
    pub(crate) fn shown(&self) -> &Path {
        match &self.kind {
            Place::File(file) => &file.0,
            Place::Postgres(address) => &address.shown,
        }
    }

    /// Its file, unless it is on a server.
    pub(crate) fn file(&self) -> Option<&Path> {
        match &self.kind {
            Place::File(file) => Some(&file.0),
            Place::Postgres(_) => None,
        }
    }

    /// Whether other machines may use it too.
    pub(crate) fn is_shared(&self) -> bool {
        matches!(self.kind, Place::Postgres(_))
    }

    /// A database is always there, and its tables are made by whoever first looks.
    pub(crate) fn exists(&self) -> Result<bool> {
        match &self.kind {
            Place::File(file) => file.exists(),
            Place::Postgres(_) => Ok(true),
        }
    }

    /// Opens the store, or makes an empty one. A database server tells the time itself.
    pub(crate) fn open(&self, clock: &Clock) -> Result<OpenStore> {
        self.open_with(clock, None)
    }

    pub(super) fn open_with(
        &self,
        clock: &Clock,
        server_clock: Option<Clock>,
    ) -> Result<OpenStore> {
        let (database, backend): (Arc<dyn Database>, _) = match &self.kind {
            Place::File(file) => {
                let open = Arc::new(file.open(&self.toolbox, clock)?);
                (Arc::clone(&open) as _, Backend::Sqlite(open))
            }
            Place::Postgres(address) => {
                let open = Postgres::open(Arc::clone(address), server_clock)
                    .map_err(|fault| fault.at(self.shown()))?;
                (Arc::new(open), Backend::Postgres(Arc::new(SharedTurns::new(Arc::clone(address)))))
            }
        };
        let tables = Arc::new(Tables::new(database, self.toolbox.clone()));
        Ok(OpenStore { place: self.clone(), tables, backend })
    }
}

/// A store that is open. Clones share its connections.
#[derive(Clone)]
pub(crate) struct OpenStore {
    place: StorePlace,
    tables: Arc<Tables>,
    backend: Backend,
}

#[derive(Clone)]
enum Backend {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<SharedTurns>),
}

/// Where the users of a store keep out of each other's way.
pub(crate) enum Locks<'a> {
    /// In files beside this one, whose real path this is.
    Beside(&'a Path),
    Shared(&'a Arc<SharedTurns>),
}

impl OpenStore {
    /// The store, for one who waits for it within this limit.
    pub(crate) fn store(&self, patience: &Patience) -> Arc<dyn Store> {
        Arc::new(SqlStore { tables: Arc::clone(&self.tables), patience: patience.clone() })
    }

    pub(crate) fn locks(&self) -> Locks<'_> {
        match &self.backend {
            Backend::Sqlite(open) => Locks::Beside(open.location()),
            Backend::Postgres(turns) => Locks::Shared(turns),
        }
    }

    /// Whether opening this place would give the same store.
    pub(crate) fn is_still_at(&self, place: &StorePlace) -> bool {
        match (&place.kind, &self.backend) {
            _ if self.place != *place => false,
            (Place::File(file), Backend::Sqlite(open)) => file.still_holds(open),
            // Its connections are made again as they are needed.
            _ => true,
        }
    }

    /// Copies all of it into an empty store.
    pub(crate) fn copy_into(&self, target: &Self) -> Result<()> {
        self.tables.copy_into(&target.tables)
    }

    #[cfg(test)]
    pub(crate) fn shares_connections_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tables, &other.tables)
    }
}
