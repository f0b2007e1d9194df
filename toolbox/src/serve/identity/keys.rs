//! The issuer's keys, and when they are read again.
//!
//! Invariant: however many tokens name unknown keys, the issuer is asked once in [`INTERVAL`] on
//! average, and at most [`BURST`] times in a row.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use synsema_runtime::internal::{KeySet, Token};

use super::discovery::Issuer;
use super::{TokenSettings, Unidentified};
use crate::model::lock;
use crate::serve::http::HttpError;
use crate::serve::operations::OperatorLog;

const INTERVAL: Duration = Duration::from_secs(2);

/// So that a stray token just before a change of key does not keep the new key out.
const BURST: u32 = 3;

/// Older keys are read again, so that one which the issuer has withdrawn stops working.
const MAX_AGE: Duration = Duration::from_mins(5);

pub(super) struct IssuerKeys {
    cache: Arc<Cache>,
    /// When the readings so far will be paid off, at one for each interval. It is locked while one is under way.
    paid_off: Arc<tokio::sync::Mutex<Instant>>,
}

struct Cache {
    source: Source,
    current: Mutex<Current>,
    log: OperatorLog,
}

enum Source {
    File(PathBuf),
    Discovery(Issuer),
}

#[derive(Clone)]
struct Current {
    keys: Option<Arc<KeySet>>,
    /// When the source was last tried, with or without success.
    tried: Instant,
}

impl IssuerKeys {
    /// A file must be sound from the start. An issuer is first asked when a token comes, so it may start
    /// later than this server.
    pub(super) fn new(settings: &TokenSettings, log: OperatorLog) -> Result<Self, HttpError> {
        let mut current = Current { keys: None, tried: Instant::now() };
        let source = match &settings.key_file {
            None => Source::Discovery(Issuer::new(&settings.issuer)?),
            Some(file) => {
                let unusable = |cause| HttpError::BadKeys { file: file.clone(), cause };
                current.keys = Some(Arc::new(read_file(file).map_err(unusable)?));
                Source::File(file.clone())
            }
        };
        let cache = Arc::new(Cache { source, current: Mutex::new(current), log });
        Ok(Self { cache, paid_off: Arc::new(Instant::now().into()) })
    }

    /// The payload of a token that one of the keys signed.
    pub(super) async fn verify(&self, token: &Token<'_>) -> Result<Vec<u8>, Unidentified> {
        let Current { keys, tried } = self.cache.current();
        if let Some(keys) = keys
            && tried.elapsed() < MAX_AGE
        {
            if let Some(payload) = keys.verify(token) {
                return Ok(payload);
            }
            if keys.has_key_named_by(token) {
                return Err(Unidentified::Signature);
            }
        }

        self.refresh().await;
        let keys = self.cache.current().keys.ok_or(Unidentified::NoKeys)?;
        keys.verify(token).ok_or(Unidentified::Signature)
    }

    /// Requests that come during a reading wait for it, and then make none of their own.
    async fn refresh(&self) {
        let asked = Instant::now();
        let mut paid_off = Arc::clone(&self.paid_off).lock_owned().await;
        let now = Instant::now();
        let is_over_rate = *paid_off > now + INTERVAL * (BURST - 1);
        if is_over_rate || self.cache.current().tried > asked {
            return;
        }
        *paid_off = now.max(*paid_off) + INTERVAL;

        let cache = Arc::clone(&self.cache);
        let reading = tokio::task::spawn_blocking(move || {
            // The thread holds the lock, so a client that hangs up cannot let another reading start.
            let _locked = paid_off;
            cache.refresh();
        });
        _ = reading.await;
    }
}

impl Cache {
    fn current(&self) -> Current {
        lock(&self.current).clone()
    }

    /// While the source fails, the keys that it last gave stay in use.
    fn refresh(&self) {
        let read = match &self.source {
            Source::Discovery(issuer) => issuer.fetch_keys(),
            Source::File(file) => {
                read_file(file).map_err(|cause| format!("{} {cause}", file.display()))
            }
        };
        let mut current = lock(&self.current);
        current.tried = Instant::now();
        match read {
            Ok(keys) => current.keys = Some(Arc::new(keys)),
            Err(cause) => self.log.tell(format!("warning: cannot read the issuer's keys: {cause}")),
        }
    }
}

/// A failure continues a sentence that starts with the file's name.
fn read_file(file: &Path) -> Result<KeySet, String> {
    let json = fs::read_to_string(file).map_err(|cause| format!("cannot be read: {cause}"))?;
    KeySet::from_jwks(json.trim_start_matches('\u{feff}').as_bytes())
        .map_err(|fault| fault.to_string())
}
