//! What calls wait for each other over.

use std::path::Path;

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Footprint, Grant, NormalPath};

use crate::files::read_set::real_path;
use crate::model::{HexDigest, PlanId};

/// Something that a call needs others to keep away from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Claim {
    Read(Footprint),
    Write(Footprint),
    /// Something that is not on this disk, such as a customer's account. Its name is hashed, since it may
    /// be private.
    Turn(HexDigest),
}

impl Claim {
    /// The files that a grant covers, where they really are.
    pub(crate) fn footprint(grant: &Grant) -> Option<Footprint> {
        grant.footprint(|fixed| {
            Some(NormalPath::real(&real_path(Path::new(fixed.as_str())).to_string_lossy()))
        })
    }

    pub(crate) fn to_read(path: &Path) -> Self {
        Self::Read(Footprint::of_path(&real_path(path).to_string_lossy()))
    }

    /// `path` has no link among its folders.
    pub(crate) fn to_write(path: &Path) -> Self {
        Self::Write(Footprint::of_path(&path.to_string_lossy()))
    }

    /// Held by whoever is committing, rejecting or undoing the plan.
    pub(crate) fn of_plan(id: &PlanId) -> Self {
        Self::Turn(HexDigest::of(format!("plan {id}")))
    }

    /// Its name among replicas. There only a command can write a file, and a command may write any.
    pub(super) fn shared_name(&self) -> Option<HexDigest> {
        match self {
            Self::Turn(name) => Some(name.clone()),
            Self::Write(_) => Some(HexDigest::of("the disk")),
            Self::Read(_) => None,
        }
    }

    pub(super) fn conflicts_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Write(written), Self::Read(touched) | Self::Write(touched))
            | (Self::Read(touched), Self::Write(written)) => written.overlaps(touched),
            (Self::Turn(own), Self::Turn(others)) => own == others,
            _ => false,
        }
    }
}
