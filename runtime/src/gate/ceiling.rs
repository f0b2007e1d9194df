//! The ceiling: all that a program may ever touch.
//!
//! Invariant: it is built once, before the first instruction. Nothing outside this module can add
//! to it, so no bytecode can widen it.

use std::rc::Rc;

use synsema_bytecode::Program;
use synsema_bytecode::capability::{Capability, CapabilityError, Grant, Requirement, Use};
use synsema_bytecode::catalog::{Builtin, FilesBuiltin, SecretsBuiltin, SpendingBuiltin};

use super::audit::{ABOVE_HOST_CEILING, Origin};
use super::ledger::Ledger;
use super::variables::value_or_default;
use super::{EnvFile, Gate};
use crate::error::{Error, Location, Result};

#[derive(Default)]
pub(super) struct Ceiling {
    grants: Vec<Grant>,
    /// What the host ceiling refused. It is kept only to explain a denial.
    dropped: Vec<Grant>,
}

impl Ceiling {
    pub(super) fn grants(&self) -> &[Grant] {
        &self.grants
    }

    pub(super) fn covers(&self, wanted: &Use) -> bool {
        self.grants.iter().any(|grant| grant.covers(wanted))
    }

    pub(super) fn dropped(&self) -> &[Grant] {
        &self.dropped
    }
}

impl Gate {
    /// Fixes the ceiling from the program's top-level `require` lines, and has the kernel hold it.
    pub(crate) fn start(&mut self, program: &Program) -> Result<()> {
        let entry = program.files.first().map_or("", |file| &file.path);
        // A denied attempt is recorded too, so the code decides this and the grants do not.
        if !self.mode.is_supervised() && program.names(Builtin::Secrets(SecretsBuiltin::Reveal)) {
            self.reveal_ledger = Some(Ledger::open(&self.host, "reveal", entry));
        }
        self.fix_ceiling(&program.ceiling, &entry.into())?;
        if program.names(Builtin::Spending(SpendingBuiltin::Spend)) {
            self.open_accounts(entry);
        }
        // Last, since a confined process could not open the ledgers.
        let deletes_folders = program.names(Builtin::Files(FilesBuiltin::DeleteDir));
        self.confine(deletes_folders)
    }

    pub(super) fn fix_ceiling(&mut self, lines: &[Requirement], file: &Rc<str>) -> Result<()> {
        // A second start would add another program's grants to the ceiling.
        if self.has_started {
            fail!("a gate serves one run; make a new one for the next");
        }
        self.has_started = true;
        if matches!(self.host.env_file, EnvFile::Named(_)) {
            // A file that was asked for is reported missing even if no variable is ever read.
            self.env_file();
        }
        // A tool declares even the clock, so that its header shows all that it depends on.
        let ambient =
            if self.mode.is_supervised() { &[Capability::Stdout] } else { Capability::AMBIENT };
        for &capability in ambient {
            self.admit(Grant::unscoped(capability), Origin::Runtime)?;
        }
        // A computed scope may read a variable that a later line grants.
        let literal = lines.iter().filter(|line| line.is_literal());
        let computed = lines.iter().filter(|line| !line.is_literal());
        for requirement in literal.chain(computed) {
            let line = requirement.line;
            self.set_site(file, line);
            if let Err(mut error) = self.declare(requirement) {
                error.locate(|| Some(Location { file: Rc::clone(file), line, column: 1 }));
                return Err(error);
            }
        }
        Ok(())
    }

    fn declare(&mut self, requirement: &Requirement) -> Result<()> {
        let anchors = self.anchors.clone();
        let grant = requirement.evaluate(&anchors, |name, default| {
            // Judged like any read of a variable, against the lines admitted so far.
            let value = self.variable(name)?;
            value_or_default(name, value, default)
        })?;
        let capability = grant.capability();
        if matches!(capability, Capability::Reveal | Capability::Spend) && grant.scope().is_none() {
            self.warn(&format!("`require {capability}` has no scope, so it covers every name"));
        }
        self.admit(grant, Origin::Program)
    }

    /// Adds a grant to the ceiling, unless the host ceiling drops it. Dropping one is no error: the
    /// program runs, and a use that needs the grant is denied.
    fn admit(&mut self, grant: Grant, origin: Origin) -> Result<()> {
        if !self.host.admits(&grant) {
            self.record(origin, "ceiling", &grant, Err(&ABOVE_HOST_CEILING))?;
            self.ceiling.dropped.push(grant);
            return Ok(());
        }
        if origin == Origin::Runtime {
            self.record(origin, "ambient", &grant, Ok(&"auto-granted by the runtime"))?;
        }
        self.ceiling.grants.push(grant);
        Ok(())
    }
}

impl From<CapabilityError> for Error {
    fn from(fault: CapabilityError) -> Self {
        Self::new(fault.to_string())
    }
}
