//! The gate: a program's only way to the system.
//!
//! Invariant: every effect is judged, then recorded, then performed on the very thing that was
//! judged. No verdict is kept, so the layers in force at each call decide it.
//!
//! To audit it, read `ceiling` (what a program may ever touch), `layers` (what narrows that for a
//! while) and `permit` (the verdict). `mode` and `supervisor` say what changes when a host calls a
//! tool for a model. Each kind of effect then has its own module, such as `files` and `net`.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this is the one module that reaches the system"
)]

mod audit;
mod ceiling;
mod clock;
pub(crate) mod commands;
mod confinement;
mod console;
pub(crate) mod database;
mod denial;
mod env_file;
pub(crate) mod fiber;
pub(crate) mod files;
mod first_step;
mod fixtures;
mod flow;
mod host;
mod items;
mod judge;
mod layers;
mod ledger;
mod mode;
pub(crate) mod net;
mod permit;
pub(crate) mod postgres;
mod random;
mod secrets;
mod spending;
mod step;
mod step_description;
mod supervision;
mod supervisor;
#[cfg(test)]
pub(crate) mod tests;
mod transcript;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use synsema_bytecode::capability::Anchors;

pub use audit::{Audit, AuditEntry};
pub use commands::is_inherited_by_commands;
#[cfg(target_os = "linux")]
pub(crate) use confinement::prepare_wall;
pub use confinement::{Confinement, SystemCallFilter};
#[cfg(feature = "fuzzing")]
pub use env_file::read_env_file;
pub use flow::{PrivateUse, WayOut};
pub use host::{EnvFile, Host, Output, Profile, Variables};
pub use judge::Judge;
#[cfg(target_os = "linux")]
pub(crate) use net::roots::preload_root_certificates;
pub use spending::{SPEND_CEILING_VARIABLE, Spend, SpendDenial};
pub use step::Step;
pub use step_description::{
    FirstStep, Seed, SqlParameter, SqlStatement, StepDescription, StepDetail,
};
pub use supervisor::{
    AnnouncedRequest, Event, FileAction, FileChange, Protection, Read, Reveal, Supervisor, Verdict,
};
pub use transcript::Transcript;

use ceiling::Ceiling;
use database::Connections;
use env_file::Entries;
use files::Stage;
use first_step::Replay;
use fixtures::Fixtures;
use flow::Flow;
use layers::{Layer, LayerKind};
use ledger::Ledger;
use mode::Mode;
use net::Network;
use random::Pool;
use spending::Accounts;
use supervision::Supervision;

/// Stands between one run of a program and its [`Host`].
pub struct Gate {
    host: Host,
    mode: Mode,
    anchors: Anchors,
    /// Empty until the program starts, so nothing is granted before then.
    ceiling: Ceiling,
    has_started: bool,
    /// The blocks and tools that the running code is inside, outermost first.
    layers: Vec<Layer>,
    /// The file and line of the effect under way.
    site: Option<(Rc<str>, u32)>,
    env_file: Option<Entries>,
    /// The names of the secrets made so far, each under its lower-case form.
    secret_names: BTreeMap<String, String>,
    captured: Transcript<String>,
    /// The bytes that may still be printed.
    output_left: usize,
    warnings: BTreeSet<String>,
    /// Open if the program names `reveal`.
    reveal_ledger: Option<Ledger>,
    accounts: Accounts,
    supervision: Supervision,
    flow: Flow,
    /// Present in a preview or a commit, up to the first step.
    replay: RefCell<Option<Replay>>,
    /// Empty unless there is a supervisor.
    stage: Stage,
    connections: Connections,
    random: Pool,
    network: OnceCell<Network>,
    /// Present while a test runs.
    fixtures: Option<Fixtures>,
}

impl Gate {
    /// A gate for one run.
    pub fn new(host: Host) -> Self {
        let mut layers = Vec::new();
        if let Some(grants) = &host.caller_grants {
            // No block opened this layer, so leaving a block never removes it.
            layers.push(Layer { kind: LayerKind::SandboxUnder, grants: grants.clone() });
        }
        let supervisor = host.supervisor.as_deref();
        let first_step = supervisor.map(Supervisor::first_step).unwrap_or_default();
        Self {
            mode: Mode::of(supervisor),
            supervision: Supervision::new(supervisor),
            flow: Flow::default(),
            replay: RefCell::new(Replay::of(first_step)),
            anchors: host.anchors(),
            layers,
            host,
            ceiling: Ceiling::default(),
            has_started: false,
            site: None,
            env_file: None,
            secret_names: BTreeMap::new(),
            captured: Transcript::default(),
            output_left: usize::MAX,
            warnings: BTreeSet::new(),
            reveal_ledger: None,
            accounts: Accounts::default(),
            stage: Stage::default(),
            connections: Connections::default(),
            random: Pool::default(),
            network: OnceCell::new(),
            fixtures: None,
        }
    }

    pub(crate) fn result_check(&self) -> Option<&host::ResultCheck> {
        self.host.result_check.as_deref()
    }

    /// What the program prints under [`Output::Captured`]: one text for each `print`, `show` or
    /// `log`, without its final newline.
    pub fn output(&self) -> Transcript<String> {
        self.captured.clone()
    }

    pub(crate) fn host(&self) -> &Host {
        &self.host
    }

    /// What relative paths and `~` stand for in this run.
    pub(crate) fn anchors(&self) -> &Anchors {
        &self.anchors
    }

    /// Says where the next effect is written, for the audit stream.
    #[inline]
    pub(crate) fn set_site(&mut self, file: &Rc<str>, line: u32) {
        self.site = Some((Rc::clone(file), line));
    }

    /// That place as `FILE:LINE`, for a ledger.
    fn site_name(&self) -> String {
        match &self.site {
            Some((file, line)) => format!("{file}:{line}"),
            None => String::new(),
        }
    }

    /// The running executable's path.
    pub(crate) fn self_path() -> std::io::Result<std::path::PathBuf> {
        std::env::current_exe()
    }
}
