//! The questions that an effect puts to the gate.
//!
//! Invariant: an answer is yes only if it is yes in every layer: the host ceiling, the program's
//! ceiling, and each block or tool that the running code is inside.

use std::fmt;
use std::net::IpAddr;

use synsema_bytecode::capability::{Capability, Endpoint, Grant, NormalPath, Use};

use super::audit::Origin;
use super::denial::Denial;
use super::{Gate, Profile};
use crate::error::{Error, Result};

impl Gate {
    /// Judges a use and records the verdict. `builtin` is the name of the builtin that asks.
    pub(crate) fn permit(&self, builtin: &str, wanted: &Use) -> Result<()> {
        self.check(builtin, wanted)?;
        // Lazy, since finding the grant is wasted work unless there is an audit stream.
        let reason = fmt::from_fn(|f| match Grant::narrowest(self.grants_in_force(), wanted) {
            Some(grant) => write!(f, "Granted by {grant}"),
            None => Ok(()),
        });
        self.record(Origin::Program, source(builtin), wanted, Ok(&reason))?;
        self.tell_verdict(wanted, true)?;
        match wanted.capability() {
            // A write reads nothing. A request or a command reads only if it is not stopped as a step.
            Capability::FileWrite | Capability::Net | Capability::Exec => Ok(()),
            _ => self.note_if_private(wanted),
        }
    }

    /// As [`permit`](Self::permit), but only a denial is recorded. It serves a use that has a
    /// further test to pass, so that the audit stream holds one verdict on it.
    pub(crate) fn check(&self, builtin: &str, wanted: &Use) -> Result<()> {
        if self.allows(wanted) {
            return Ok(());
        }
        let denial = self.diagnose(wanted);
        Err(self.deny(builtin, wanted, denial))
    }

    /// Whether a use would go ahead. Nothing is recorded.
    pub(crate) fn allows(&self, wanted: &Use) -> bool {
        // The host ceiling has already dropped every grant that it does not cover.
        self.ceiling.covers(wanted) && !self.layers.iter().any(|layer| layer.stops(wanted))
    }

    /// Whether the place where a path really leads is covered too. `resolve` says where the
    /// absolute, fixed prefix of a scope really leads. Nothing is recorded.
    pub(crate) fn allows_destination(
        &self,
        destination: &Use,
        mut resolve: impl FnMut(&NormalPath) -> Option<NormalPath>,
    ) -> bool {
        self.every_layer(destination.capability()).all(|grants| {
            // Resolving asks the system, and most destinations need none.
            grants.iter().any(|grant| grant.covers(destination))
                || grants.iter().any(|grant| grant.covers_destination(destination, &mut resolve))
        })
    }

    /// Records and gives the denial of a path that is covered as written, but leads outside or
    /// cannot be resolved. Where it leads is never told.
    pub(crate) fn deny_link(&self, builtin: &str, written: &Use) -> Error {
        self.deny(builtin, written, Denial::Link)
    }

    /// Records and gives the denial of a path that the supervisor protects.
    pub(crate) fn deny_protected(&self, builtin: &str, written: &Use) -> Error {
        self.deny(builtin, written, Denial::Protected)
    }

    /// The `net` grants that are in force now.
    pub(super) fn net_grants(&self) -> NetGrants {
        let net_only = |grants: &[Grant]| {
            grants.iter().filter(|grant| grant.capability() == Capability::Net).cloned().collect()
        };
        NetGrants(self.every_layer(Capability::Net).map(net_only).collect())
    }

    /// Fails under the pure profile. A builtin that reaches files, commands or databases asks this
    /// before anything else.
    pub(crate) fn require_native(&self, builtin: &str) -> Result<()> {
        match self.host.profile {
            Profile::Native => Ok(()),
            Profile::Pure => fail!("{builtin}: not available in the pure profile"),
        }
    }

    /// The grants of each layer that has a say in a capability, outermost first.
    pub(super) fn every_layer(&self, capability: Capability) -> impl Iterator<Item = &[Grant]> {
        let host_ceiling = self.host.ceiling.as_deref();
        let blocks = self.layers.iter().filter(move |layer| layer.judges(capability));
        let block_grants = blocks.map(|layer| layer.grants.as_slice());
        host_ceiling.into_iter().chain([self.ceiling.grants()]).chain(block_grants)
    }

    /// Records a denial, and gives the error for the program.
    #[cold]
    fn deny(&self, builtin: &str, wanted: &Use, denial: Denial) -> Error {
        // A program can catch a denial. One that cannot be recorded must end the run instead.
        let reason = denial.reason();
        if let Err(fatal) = self.record(Origin::Program, source(builtin), wanted, Err(&reason)) {
            return fatal;
        }
        if let Err(fatal) = self.tell_verdict(wanted, false) {
            return fatal;
        }
        // A supervised run answers a model, which should not be told how to widen the tool.
        let gives_advice = !self.mode.is_supervised();
        if gives_advice && matches!(denial, Denial::Undeclared) {
            return Error::new(self.undeclared_message(builtin, wanted));
        }
        Error::new(denial.message(wanted, gives_advice))
    }
}

/// The `net` grants of each layer, at one moment.
pub(super) struct NetGrants(Vec<Vec<Grant>>);

impl NetGrants {
    /// Whether every layer names a private address that an endpoint resolved to.
    pub(super) fn name_private(&self, endpoint: &Endpoint, resolved: IpAddr) -> bool {
        self.0.iter().all(|grants| grants.iter().any(|grant| grant.names(endpoint, resolved)))
    }
}

/// How the audit stream names the builtin behind a use.
pub(super) fn source(builtin: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| match builtin {
        "env" | "secret" => f.write_str("secret-builtin"),
        name => write!(f, "{name}()"),
    })
}
