//! Removing what is old from a store.
//!
//! Invariant: nothing is removed before the archive has it on the disk, and no plan that could still be
//! committed is removed at all.

use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

use crate::call::Context;
use crate::files::ArchiveFile;
use crate::model::{Actor, Plan, PlanState, Result};
use crate::store::{Archive, AuditLog};

/// How many plans are removed at a time. Calls wait for the store meanwhile.
const BATCH: usize = 500;

/// How much was removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Pruned {
    /// Plans that had ended.
    pub plans: usize,
    /// Entries of the audit log.
    pub entries: usize,
    /// Reads of private data that conversations were holding.
    #[serde(skip_serializing_if = "is_zero")]
    pub private_reads: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub(crate) fn prune(
    context: &Context,
    before: SystemTime,
    archive: Option<&Path>,
    actor: &Actor,
) -> Result<Pruned> {
    let mut archive = ArchiveFile::open(archive)?;
    let entries = AuditLog::new(context.store.clone()).prune(before, &mut archive, actor)?;

    let mut ids = Vec::new();
    for plan in context.store.plans()? {
        if plan.made < before && !matches!(plan.state, PlanState::Pending | PlanState::Committing) {
            ids.push(plan.id.clone());
            archive.write_line(&Plan::from(plan))?;
        }
    }
    archive.sync()?;
    for batch in ids.chunks(BATCH) {
        context.store.remove_plans(batch, before)?;
    }
    let private_reads = context.store.remove_holdings(before)?;
    Ok(Pruned { plans: ids.len(), entries, private_reads })
}
