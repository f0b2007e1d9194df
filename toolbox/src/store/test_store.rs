//! An empty store for a test, of either kind.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use synsema_runtime::internal::postgres::{Config, HostConnection};
use tempfile::TempDir;

use super::{AuditLog, OpenStore, Store, StoreAddress, StorePlace};
use crate::model::{Clock, Patience, Result};

pub(super) const TOOLBOX: &str = "/srv/bakery/.lampson/tools";

/// Its clock stands still until it is moved.
pub(crate) struct TestStore {
    pub(super) state: TempDir,
    /// The server's URL and the toolbox's name there, if it is on PostgreSQL.
    server: Option<(String, String)>,
    seconds: Arc<AtomicU64>,
}

impl TestStore {
    /// A file in a temporary folder.
    pub(crate) fn new() -> Self {
        Self {
            state: TempDir::new().unwrap(),
            server: None,
            seconds: Arc::new(AtomicU64::new(1_800_000_000)),
        }
    }

    /// One of each kind that can be had. `scripts/with-postgres` sets the variable.
    pub(super) fn of_each_kind() -> Vec<Self> {
        let name = format!("test_{:x}", getrandom::u64().unwrap());
        let on_server =
            env::var("POSTGRES_URL").map(|url| Self { server: Some((url, name)), ..Self::new() });
        [Self::new()].into_iter().chain(on_server).collect()
    }

    pub(super) fn place(&self) -> StorePlace {
        self.place_for(Path::new(TOOLBOX))
    }

    /// The same store, for a toolbox that has moved.
    pub(super) fn place_for(&self, toolbox: &Path) -> StorePlace {
        let (address, name) = match &self.server {
            Some((url, name)) => (StoreAddress::from(url), Some(name.as_str())),
            None => (StoreAddress::from(self.path()), None),
        };
        StorePlace::named(&address, toolbox, name).unwrap()
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.state.path().join("store.sqlite")
    }

    pub(super) fn clock(&self) -> Clock {
        let seconds = Arc::clone(&self.seconds);
        Clock::new(move || {
            SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.load(Ordering::Relaxed))
        })
    }

    pub(crate) fn advance_clock(&self, by: Duration) {
        self.seconds.fetch_add(by.as_secs(), Ordering::Relaxed);
    }

    pub(super) fn try_open(&self) -> Result<OpenStore> {
        self.place().open_with(&self.clock(), Some(self.clock()))
    }

    /// Opens it again, as another process would.
    pub(crate) fn open(&self) -> Arc<dyn Store> {
        self.try_open().unwrap().store(&Patience::default())
    }

    pub(crate) fn log(&self) -> AuditLog {
        AuditLog::new(self.open())
    }

    /// Changes the tables behind the store's back.
    pub(crate) fn tamper(&self, sql: &str) {
        let Some((url, name)) = &self.server else {
            return rusqlite::Connection::open(self.path()).unwrap().execute_batch(sql).unwrap();
        };
        let mut connection = HostConnection::open(&Config::parse(url).unwrap()).unwrap();
        connection.run_script(&format!("SET search_path = synsema_{name}; {sql}")).unwrap();
    }
}
