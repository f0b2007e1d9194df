//! What a server needs to know of a call, beyond what its caller is told.

use std::time::Duration;

use super::{CallError, EntryNumber};

/// It holds no argument, user or secret, so all of it may be logged and counted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// The audit entry of its start, or of its refusal.
    pub(crate) entry: Option<EntryNumber>,
    pub(crate) caller: Option<String>,
    /// Only a tool that the caller has is named, since a model can ask for any name.
    pub(crate) tool: Option<String>,
    /// For its turn.
    pub(crate) waited: Duration,
    pub(crate) denials: u32,
    pub(crate) bar: Option<Bar>,
    /// Whether the store failed to take its last entries.
    pub(crate) is_end_unlogged: bool,
}

/// What keeps an agent from every tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bar {
    /// The files are not approved.
    Stopped,
    /// The store or the host's secrets cannot be used.
    Unavailable,
    /// The policy has no one caller for it.
    NoCaller,
}

/// A refusal of every tool.
#[derive(Clone, Debug)]
pub(crate) struct Barred {
    pub(crate) bar: Bar,
    pub(crate) refusal: CallError,
}

impl Bar {
    pub(crate) fn because(self, refusal: CallError) -> Barred {
        Barred { bar: self, refusal }
    }
}

impl From<super::Error> for Barred {
    fn from(fault: super::Error) -> Self {
        Bar::Unavailable.because(CallError::before_start(fault))
    }
}

impl From<Barred> for CallError {
    fn from(barred: Barred) -> Self {
        barred.refusal
    }
}
