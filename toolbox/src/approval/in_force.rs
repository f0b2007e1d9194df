//! The approval in force, as it bears on a folder.
//!
//! Invariant: an approval of 0.1.0 still stands. That release also covered a Mac's `._` files, and
//! sources in folders whose names start with `..`.

use std::path::Path;
use std::sync::Arc;

use super::signed::{Trust, Verified};
use crate::folder::{POLICY_FILE, Snapshot, is_apple_double, may_be_apple_double, tool_name};
use crate::model::{Approval, ApprovedTool, HexDigest, Result, SignedApproval};
use crate::policy::{self, Policy};
use crate::store::Store;

/// Where a host looks for a toolbox's approval.
#[derive(Clone, Copy)]
pub(crate) struct Approvals<'a> {
    /// A store that does not exist has approved nothing, and revoked nothing.
    pub(crate) store: Option<&'a dyn Store>,
    /// Where the store is or would be, for messages.
    pub(crate) location: &'a Path,
    /// With this only a signature approves, and the store's own approval counts for nothing.
    pub(crate) trust: Option<Trust<'a>>,
}

/// How a folder stands to its approval.
#[derive(Default)]
pub(crate) struct Standing {
    /// What was last approved, to compare the folder with.
    pub(super) approval: Option<Arc<Approval>>,
    /// Who signed that.
    pub(super) signed: Option<SignedApproval>,
    /// Why nothing is approved, whatever the files are.
    pub(super) objection: Option<Objection>,
    /// Whether the folder holds exactly the files that were approved.
    pub(super) is_unchanged: bool,
}

pub(super) struct Objection {
    pub(super) reason: String,
    pub(super) is_misconfigured: bool,
}

impl Standing {
    /// The approval, if the folder's tools may run under it.
    pub(crate) fn in_force(&self) -> Option<&Arc<Approval>> {
        if self.is_unchanged && self.objection.is_none() { self.approval.as_ref() } else { None }
    }

    /// The approval that is neither withdrawn nor expired, whether or not the folder still matches it.
    pub(crate) fn into_valid(self) -> Option<(Approval, Option<SignedApproval>)> {
        if self.objection.is_some() {
            return None;
        }
        Some((Arc::unwrap_or_clone(self.approval?), self.signed))
    }

    fn object(&mut self, reason: String) {
        self.objection = Some(Objection { reason, is_misconfigured: false });
    }
}

impl Approvals<'_> {
    /// Reads the approval afresh, and adds to `snapshot` the files that only this approval covers.
    pub(crate) fn standing(&self, snapshot: &mut Snapshot) -> Result<Standing> {
        let mut standing = self.latest(snapshot.root())?;
        let Some(approval) = &mut standing.approval else { return Ok(standing) };

        if standing.signed.is_none() {
            snapshot.cover_hidden_sources(approval.files.keys());
            standing.is_unchanged = snapshot.is_covered_by(approval);
            return Ok(standing);
        }

        // The digest alone decides. A statement's lists are for its readers.
        standing.is_unchanged = snapshot.obstacles().is_empty()
            && approval.digest == HexDigest::from(snapshot.digest());
        if standing.is_unchanged {
            let approval = Arc::make_mut(approval);
            for name in snapshot.tool_names() {
                let unlisted = || ApprovedTool { hash: None, ceiling: Vec::new(), broken: false };
                approval.tools.entry(name.to_owned()).or_insert_with(unlisted);
            }
        }
        Ok(standing)
    }

    /// As [`Self::standing`], with no look at the covered files.
    pub(crate) fn latest(&self, toolbox: &Path) -> Result<Standing> {
        let mut standing = Standing::default();
        let Some(trust) = self.trust else {
            standing.approval =
                self.store.map(approval_without_apple_doubles).transpose()?.flatten();
            if standing.approval.is_none() {
                // A server that has another home folder or other variables looks in another store.
                standing.object(format!(
                    "the toolbox has no approval in the store {}",
                    self.location.display()
                ));
            }
            return Ok(standing);
        };

        let Verified { statement, signed } = match trust.verify(toolbox) {
            Ok(verified) => verified,
            Err(distrust) => {
                standing.objection = Some(Objection {
                    reason: distrust.reason,
                    is_misconfigured: distrust.is_misconfigured,
                });
                return Ok(standing);
            }
        };
        if let Some(time) = statement.expired_at(trust.clock.now()) {
            standing.object(format!("the signed statement expired at {time}"));
        }
        if self.revoked_serial()? >= Some(signed.serial) {
            standing.object(format!(
                "the signed statement, of serial {}, has been revoked",
                signed.serial
            ));
        }
        standing.approval = Some(Arc::new(statement.approval()));
        standing.signed = Some(signed);
        Ok(standing)
    }

    /// The policy of the last approval that is neither withdrawn nor expired, whatever the folder holds now.
    pub(crate) fn approved_policy(&self, snapshot: &Snapshot) -> Result<Option<Policy>> {
        let anchors = snapshot.anchors();
        let Some(trust) = self.trust else {
            let sources = self.store.map(Store::approved_sources).transpose()?.unwrap_or_default();
            return Ok(sources
                .get(POLICY_FILE)
                .map(|bytes| policy::read_approved(bytes, &anchors)));
        };
        let Ok(Verified { statement, signed }) = trust.verify(snapshot.root()) else {
            return Ok(None);
        };
        let has_expired = statement.expired_at(trust.clock.now()).is_some();
        if has_expired || self.revoked_serial()? >= Some(signed.serial) {
            return Ok(None);
        }
        // The signed bytes are what runs. The statement's account of them serves once they are gone.
        if statement.digest == HexDigest::from(snapshot.digest()) {
            return Ok(snapshot
                .file(POLICY_FILE)
                .map(|bytes| policy::read_approved(bytes, &anchors)));
        }
        Ok(statement.policy(&anchors))
    }

    /// The serial of the toolbox's statement, if its signatures verify. If not, this is the reason.
    pub(crate) fn serial(&self, toolbox: &Path) -> Result<i64, String> {
        let trust =
            self.trust.ok_or("only signed approvals have serials, and no signers are set")?;
        let verified = trust.verify(toolbox).map_err(|distrust| distrust.reason)?;
        Ok(verified.signed.serial)
    }

    pub(super) fn revoked_serial(&self) -> Result<Option<i64>> {
        self.store.map_or(Ok(None), |store| store.revoked_serial())
    }
}

/// A `._` file never ran, so it may change or go.
pub(super) fn approval_without_apple_doubles(store: &dyn Store) -> Result<Option<Arc<Approval>>> {
    let Some(mut approval) = store.approval()? else { return Ok(None) };
    // Only then are the sources worth reading.
    if approval.files.keys().any(|path| may_be_apple_double(path)) {
        let approval = Arc::make_mut(&mut approval);
        for (path, bytes) in store.approved_sources()? {
            if is_apple_double(&path, &bytes) {
                approval.files.remove(&path);
                approval.tools.retain(|name, _| tool_name(&path) != Some(name));
            }
        }
    }
    Ok(Some(approval))
}
