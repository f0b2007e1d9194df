//! Following the audit log's chain, on a thread of its own.
//!
//! Invariant: no page waits for it. A page shows the last finding, and may start the next check.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use synsema_toolbox::{Admin, Error, Toolbox, Verdict};

/// After a check, the next waits this many times as long as it took. So a long log keeps no core busy.
const REST_FACTOR: u32 = 20;
const MIN_REST: Duration = Duration::from_secs(5);

pub(crate) struct Verifier {
    admin: Admin,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    last: Option<Finding>,
    is_running: bool,
    rests_until: Option<Instant>,
}

#[derive(Clone)]
pub(crate) struct Finding {
    /// When the check began.
    pub(crate) time: SystemTime,
    pub(crate) chain: Chain,
}

#[derive(Clone)]
pub(crate) enum Chain {
    Intact { entries: i64, hash: String },
    Broken(String),
    Unreadable(String),
}

impl Verifier {
    pub(crate) fn new(toolbox: &Toolbox) -> io::Result<Self> {
        // The toolbox is opened again for a connection to the store that no page uses.
        let settings = Arc::unwrap_or_clone(toolbox.settings());
        let admin = Toolbox::open_with(toolbox.root(), settings)?.admin();
        Ok(Self { admin, state: Arc::default() })
    }

    /// The last finding, if a check has ended yet. It starts another if one is due.
    pub(crate) fn latest(&self) -> Option<Finding> {
        let mut state = lock(&self.state);
        if !state.is_running && state.rests_until.is_none_or(|end| Instant::now() >= end) {
            let admin = self.admin.clone();
            let shared = Arc::clone(&self.state);
            state.is_running = thread::Builder::new().spawn(move || check(&admin, &shared)).is_ok();
        }
        state.last.clone()
    }
}

fn check(admin: &Admin, state: &Mutex<State>) {
    let time = SystemTime::now();
    let started = Instant::now();
    let chain = follow(admin).unwrap_or_else(|fault| Chain::Unreadable(fault.to_string()));
    let rest = MIN_REST.max(started.elapsed() * REST_FACTOR);
    *lock(state) = State {
        last: Some(Finding { time, chain }),
        is_running: false,
        rests_until: Some(Instant::now() + rest),
    };
}

fn follow(admin: &Admin) -> Result<Chain, Error> {
    let log = admin.audit_log()?;
    Ok(match log.verify(None)? {
        Verdict::Intact { entries, hash } => Chain::Intact { entries, hash },
        broken => Chain::Broken(broken.problem(log.first_number()?).unwrap_or_default()),
    })
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
