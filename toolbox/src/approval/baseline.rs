//! What a review compares a toolbox with.
//!
//! Invariant: whatever is missing from a baseline makes the review longer, never shorter.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Refusal;
use super::comparison::approval_of;
use super::in_force::{Approvals, approval_without_apple_doubles};
use super::signed::{Signing, Statement};
use crate::folder::{Folder, POLICY_FILE, Snapshot, USUAL_FOLDER, is_apple_double};
use crate::model::{Approval, Environment, Error, HexDigest, Sources};
use crate::policy::{self, Policy};
use crate::store::Store;

/// An earlier state of a toolbox that a person names, to review the changes since.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    /// A copy of the toolbox, or of a project that holds one.
    Folder(PathBuf),
    /// A revision of the Git repository that holds the toolbox.
    Revision(String),
}

/// Only the spelling decides, so that a folder in a pull request cannot pose as the branch `main`.
impl From<&str> for Base {
    fn from(text: &str) -> Self {
        if ["/", "./", "../"].iter().any(|start| text.starts_with(start)) {
            Self::Folder(text.into())
        } else {
            Self::Revision(text.to_owned())
        }
    }
}

pub(super) struct Baseline {
    pub(super) approval: Option<Approval>,
    /// The bytes of the approval's files, or none if they are not at hand.
    pub(super) sources: Sources,
    pub(super) policy: Option<Policy>,
    /// What it is, unless it is the store's own approval.
    pub(super) description: Option<String>,
}

impl Baseline {
    /// Before the first approval nobody could call anything, as under a policy with no callers.
    fn empty(has_policy_now: bool, description: Option<String>) -> Self {
        let policy = if has_policy_now { Some(Policy::default()) } else { None };
        Self { approval: None, sources: Sources::new(), policy, description }
    }

    /// `base` if there is one, or else the last approval of the kind that is being asked for.
    pub(super) fn choose(
        snapshot: &Snapshot,
        base: Option<&Base>,
        approvals: &Approvals,
        signing: Option<&Signing>,
        variables: &Environment,
    ) -> Result<Self, Refusal> {
        if let Some(base) = base {
            return Self::of_base(snapshot, base, variables);
        }
        if approvals.trust.is_none() && signing.is_none() {
            return Ok(Self::of_store(snapshot, approvals.store)?);
        }
        // An agent with a shell can approve locally, so here only a signature counts.
        match last_statement(snapshot, approvals, signing)? {
            Some(statement) => Ok(Self::of_statement(snapshot, &statement, approvals.store)?),
            None => {
                let description =
                    "There is no earlier signed statement to compare with, so all is shown as new.";
                Ok(Self::empty(has_policy(snapshot), Some(description.to_owned())))
            }
        }
    }

    fn of_store(snapshot: &Snapshot, store: Option<&dyn Store>) -> Result<Self, Error> {
        let nothing = Self::empty(has_policy(snapshot), None);
        let Some(store) = store else { return Ok(nothing) };
        let Some(approval) = approval_without_apple_doubles(store)? else { return Ok(nothing) };

        let mut sources = store.approved_sources()?;
        sources.retain(|path, bytes| !is_apple_double(path, bytes));
        Ok(Self::of_sources(snapshot, Arc::unwrap_or_clone(approval), sources, None))
    }

    fn of_statement(
        snapshot: &Snapshot,
        statement: &Statement,
        store: Option<&dyn Store>,
    ) -> Result<Self, Error> {
        let approval = statement.approval();
        let mut sources =
            store.map(|store| store.approved_sources()).transpose()?.unwrap_or_default();
        // The bytes are hashed again, since whoever can write the store can write any digest beside them.
        let hashes = sources.iter().map(|(path, bytes)| (path, HexDigest::of(bytes)));
        if !hashes.eq(approval.files.iter().map(|(path, hash)| (path, hash.clone()))) {
            sources.clear();
        }
        Ok(Self {
            description: Some(format!(
                "Compared with the signed statement for the digest {}.",
                approval.digest
            )),
            approval: Some(approval),
            sources,
            policy: statement.policy(&snapshot.anchors()),
        })
    }

    fn of_base(snapshot: &Snapshot, base: &Base, variables: &Environment) -> Result<Self, Refusal> {
        let (name, earlier) = match base {
            Base::Folder(path) => (path.display().to_string(), folder_snapshot(path, variables)),
            Base::Revision(revision) => {
                let earlier = Folder::at_root(snapshot.root()).snapshot_at(revision, variables);
                (revision.clone(), earlier.map_err(|cause| cause.to_string()))
            }
        };
        let earlier = earlier.map_err(|cause| Refusal::Base { base: name.clone(), cause })?;

        let description = Some(format!("Compared with {name}."));
        if earlier.tool_names().next().is_none() {
            return Ok(Self::empty(has_policy(snapshot), description));
        }
        let sources =
            earlier.files().map(|(path, bytes)| (path.to_owned(), bytes.to_vec())).collect();
        Ok(Self::of_sources(
            snapshot,
            approval_of(&earlier, &earlier.tools()),
            sources,
            description,
        ))
    }

    fn of_sources(
        snapshot: &Snapshot,
        approval: Approval,
        sources: Sources,
        description: Option<String>,
    ) -> Self {
        let policy =
            sources.get(POLICY_FILE).map(|bytes| policy::read_approved(bytes, &snapshot.anchors()));
        Self { approval: Some(approval), sources, policy, description }
    }
}

/// The statement in the folder, if the signing key or the host's signers vouch for it.
fn last_statement(
    snapshot: &Snapshot,
    approvals: &Approvals,
    signing: Option<&Signing>,
) -> Result<Option<Statement>, Error> {
    let mut statement = signing.and_then(|signing| signing.own_statement(snapshot.root()));
    if statement.is_none()
        && let Some(trust) = approvals.trust
        && let Ok(verified) = trust.verify(snapshot.root())
    {
        // A second signer is there to look for themselves, and would be shown that nothing has changed.
        let is_second_signer =
            signing.is_some() && verified.statement.digest == snapshot.digest().into();
        if !is_second_signer {
            statement = Some(verified.statement);
        }
    }
    let revoked = approvals.revoked_serial()?;
    Ok(statement.filter(|statement| Some(statement.serial) > revoked))
}

fn folder_snapshot(path: &Path, variables: &Environment) -> Result<Snapshot, String> {
    let in_project = path.join(USUAL_FOLDER);
    let folder = Folder::open(if in_project.is_dir() { &in_project } else { path })
        .map_err(|cause| cause.to_string())?;
    let snapshot = folder.snapshot(variables);
    match snapshot.obstacles().first() {
        Some(obstacle) => Err(obstacle.to_string()),
        None => Ok(snapshot),
    }
}

fn has_policy(snapshot: &Snapshot) -> bool {
    snapshot.file(POLICY_FILE).is_some()
}
