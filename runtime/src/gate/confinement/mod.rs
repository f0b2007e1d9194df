//! The second wall: the kernel holds the process to its ceiling.
//!
//! Invariant: the wall lets through all that the gate would, and no guard depends on it. It goes up
//! once the ceiling is fixed and before the first instruction, and nothing takes it down.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod system_calls;
#[cfg(target_os = "linux")]
mod system_files;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

#[cfg(target_os = "linux")]
pub(crate) use linux::prepare_wall;
use synsema_bytecode::capability::Capability;

use super::audit::Origin;
use super::{Gate, Profile};
use crate::error::Result;

/// What the kernel is asked to hold the process to, on Linux. It lasts until the process ends, so
/// it suits only one that serves a single run, and it misses any other thread that has already
/// started. A program that may start commands is never confined, since they would inherit
/// rules that they cannot work under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Confinement {
    /// Nothing.
    Off,
    /// The ceiling.
    Ceiling,
    /// The ceiling less its right to write files, for a process that has another make its changes.
    /// The folder of a granted database can still be written.
    CeilingWithoutWrites,
    /// Nothing, as with `--no-kernel-wall`. Unlike [`Off`](Self::Off), the audit stream records it.
    Waived,
}

/// The part of the wall that depends on so little of a ceiling that a warm process can install it
/// ahead, for all the workers that it forks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum SystemCallFilter {
    /// No other program, and no socket.
    Offline,
    /// No other program.
    Online,
    /// For a program that is not confined.
    Absent,
}

/// How much of the wall stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has the wall"))]
enum Wall {
    Full,
    Partial,
    Absent,
}

impl Gate {
    /// Raises the wall that the host asked for, and records how much of it stands. It is wider for
    /// a program that deletes folders, which may make a granted one anew.
    pub(super) fn confine(&mut self, deletes_folders: bool) -> Result<()> {
        if self.host.confinement == Confinement::Off {
            return Ok(());
        }
        // The entry is the runtime's own, so it names no line of the program.
        self.site = None;
        if self.host.confinement == Confinement::Waived {
            return self.record(Origin::Runtime, "--no-kernel-wall", &"confinement", Ok(&"absent"));
        }
        // No rule lets the env file be read later, so it is read now.
        if self.is_granted(Capability::Env) || self.is_granted(Capability::Secret) {
            self.env_file();
        }
        let runs_commands =
            self.host.profile == Profile::Native && self.is_granted(Capability::Exec);
        // A command would inherit the wall, and what it needs to work cannot be known.
        let wall = if runs_commands { Wall::Absent } else { self.raise_wall(deletes_folders) };
        let extent = match wall {
            Wall::Full => "full",
            Wall::Partial => "partial",
            Wall::Absent => "absent",
        };
        self.record(Origin::Runtime, "kernel", &"confinement", Ok(&extent))
    }

    pub(super) fn is_granted(&self, capability: Capability) -> bool {
        self.ceiling.grants().iter().any(|grant| grant.capability().includes(capability))
    }

    #[cfg(not(target_os = "linux"))]
    fn raise_wall(&self, _deletes_folders: bool) -> Wall {
        Wall::Absent
    }
}
