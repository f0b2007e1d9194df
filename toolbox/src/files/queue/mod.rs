//! Who waits for whom.
//!
//! Invariant: a turn is given up when its holder dies, on one machine and among replicas alike.

mod claim;
mod disk;

use std::sync::Arc;

pub(crate) use claim::Claim;
use disk::{DiskQueue, Place};

use crate::model::{Patience, Result};
use crate::store::{HeldTurns, Locks, SharedTurns};

/// The queue of one toolbox.
pub(crate) enum Queue {
    Disk(DiskQueue),
    Shared(Arc<SharedTurns>, Patience),
}

/// A turn, for some claims. It is given up when it is dropped.
#[must_use]
pub(crate) enum Ticket {
    Disk { _place: Place },
    Shared(HeldTurns),
}

impl Queue {
    pub(crate) fn new(locks: &Locks, patience: Patience) -> Self {
        match *locks {
            Locks::Beside(store_file) => Self::Disk(DiskQueue::new(store_file, patience)),
            Locks::Shared(turns) => Self::Shared(Arc::clone(turns), patience),
        }
    }

    /// Waits until nobody else holds a claim that conflicts with these.
    pub(crate) fn join(&self, claims: &[Claim]) -> Result<Ticket> {
        match self {
            Self::Disk(queue) => Ok(Ticket::Disk { _place: queue.join(claims)? }),
            Self::Shared(turns, patience) => {
                let names: Vec<_> = claims.iter().filter_map(Claim::shared_name).collect();
                Ok(Ticket::Shared(turns.take(&names, patience)?))
            }
        }
    }

    /// Whether a living process holds this claim.
    pub(crate) fn is_claimed(&self, claim: Claim) -> Result<bool> {
        match self {
            Self::Disk(queue) => queue.is_claimed(claim),
            Self::Shared(turns, _) => {
                claim.shared_name().map_or(Ok(false), |name| turns.is_taken(&name))
            }
        }
    }
}

impl Ticket {
    /// Fails if the turn has been lost, as one is with its connection.
    pub(crate) fn confirm(&self) -> Result<()> {
        match self {
            Self::Disk { .. } => Ok(()),
            Self::Shared(turns) => turns.confirm(),
        }
    }
}
