//! A second opinion on what a supervised run asks for, in the process that will act on it.
//!
//! Invariant: it answers with the gate's own code, and runs none of the program.

use std::path::Path;

use synsema_bytecode::Program;
use synsema_bytecode::capability::{Capability, NormalPath, Use};

use super::files::Files;
use super::{Confinement, Gate, Host, Reveal, Spend, Step};
use crate::error::Result;

/// A program's ceiling, for a host that does not trust the process in which the program runs.
pub struct Judge(Gate);

impl Judge {
    /// Fixes the ceiling as a run on this host would. The host's supervisor and confinement play no
    /// part. Its variables choose the ledger's folder.
    pub fn new(program: &Program, host: Host) -> Result<Self> {
        let host = Host { supervisor: None, confinement: Confinement::Off, ..host };
        let mut gate = Gate::new(host);
        gate.start(program)?;
        Ok(Self(gate))
    }

    /// Whether the ceiling covers a write to this absolute path, with no link among its folders.
    pub fn allows_write(&self, path: &Path) -> bool {
        // The pure profile has no file system.
        let Ok(files) = Files::new(&self.0, "judge") else { return false };
        files.may_write_exactly(path)
    }

    /// Whether the ceiling covers this step.
    pub fn allows_step(&self, step: &Step) -> bool {
        let wanted = step.to_use(self.0.anchors());
        self.0.allows(&wanted)
    }

    /// Whether the ceiling lets the place of this step be read, as a held query needs.
    pub fn allows_query(&self, step: &Step) -> bool {
        self.0.allows(&step.to_use(self.0.anchors()).read_only())
    }

    /// Whether a step goes to a place where the host's rules let no private data go.
    pub fn is_way_out(&self, step: &Step) -> bool {
        self.0.is_way_out(step)
    }

    /// The same for a write that the ceiling [covers](Self::allows_write).
    pub fn writes_outside(&self, path: &Path) -> bool {
        let Some(rules) = self.0.flow_rules() else { return false };
        let path = NormalPath::real(&path.to_string_lossy());
        rules.is_way_out(&Use::path(Capability::FileWrite, &path, self.0.anchors()).to_grant())
    }

    /// Writes a line to the ledger. It fails if the line claims a grant that the ceiling lacks.
    pub fn record_reveal(&self, line: &Reveal) -> Result<()> {
        if line.is_granted {
            self.0.check("reveal", &Use::name(Capability::Reveal, &line.name))?;
        }
        self.0.record_reveal(line.is_granted, &line.name, &line.site)
    }

    /// The same for `spend`. It also fails if the granted lines together pass the host's cap.
    pub fn record_spend(&self, line: Spend) -> Result<()> {
        self.0.record_reported_spend(line)
    }
}
