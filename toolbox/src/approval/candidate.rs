//! A toolbox between its review and its approval.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::baseline::{Base, Baseline};
use super::comparison::{Comparison, Contents};
use super::in_force::{Approvals, Standing};
use super::lampson::{Draft, Lampson, misread_signatures, refused_layouts};
use super::signed::{Signing, Trust};
use super::{Refusal, Review, Status, compiled};
use crate::model::{Actor, Clock, Environment, Error, HexDigest};
use crate::store::Store;

/// How to approve. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ApprovalOptions {
    /// What the review compares with, in place of the last approval.
    pub base: Option<Base>,
    /// The SSH key to sign with: its private half, or its public half if an agent holds the other.
    pub key: Option<PathBuf>,
    /// How long the signature approves. With none, that is until it is revoked.
    pub lifetime: Option<Duration>,
}

/// What an approval takes from its host.
pub(crate) struct Approver<'a> {
    /// Who is asked.
    pub(crate) actor: &'a Actor,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) trust: Option<Trust<'a>>,
    /// The name that a statement is signed under.
    pub(crate) toolbox_name: Option<&'a str>,
    pub(crate) lampson: Lampson,
    pub(crate) variables: &'a Environment,
    pub(crate) clock: &'a Clock,
}

/// A toolbox as it was read for approval.
pub struct Candidate {
    comparison: Comparison,
    signing: Option<Signing>,
    store: Arc<dyn Store>,
    actor: Actor,
    lampson: Lampson,
    /// Set if Lampson's record is to be written too.
    lampson_workspace: Option<PathBuf>,
}

impl Candidate {
    pub(crate) fn new(
        contents: Contents,
        options: &ApprovalOptions,
        approver: Approver,
    ) -> Result<Self, Refusal> {
        let Approver { actor, store, trust, toolbox_name, lampson, variables, clock } = approver;
        let approvals = Approvals { store: Some(&*store), location: store.location(), trust };
        let root = contents.snapshot.root();

        let signing = match &options.key {
            None if trust.is_some() => return Err(Refusal::Unsigned),
            None => None,
            Some(key) => {
                let name = toolbox_name.ok_or(Refusal::Unnamed)?;
                if let Some(Err(distrust)) = trust.map(|trust| trust.verify(root))
                    && distrust.is_misconfigured
                {
                    return Err(Refusal::Signature(distrust.reason));
                }
                let mut signing = Signing::new(key, name, options.lifetime, variables, clock)
                    .map_err(Refusal::Signature)?;
                signing.join_others(
                    root,
                    &contents.approval(),
                    contents.policy.as_ref(),
                    approvals.revoked_serial()?,
                );
                Some(signing)
            }
        };
        let baseline = Baseline::choose(
            &contents.snapshot,
            options.base.as_ref(),
            &approvals,
            signing.as_ref(),
            variables,
        )?;

        let comparison = Comparison { contents, baseline };
        Ok(Self {
            comparison,
            signing,
            store,
            actor: actor.clone(),
            lampson,
            lampson_workspace: None,
        })
    }

    fn contents(&self) -> &Contents {
        &self.comparison.contents
    }

    /// What approving it would change.
    pub fn review(&self) -> Result<Review<'_>, Error> {
        let mut review = self.comparison.review();
        review.remarks.extend(self.signature_terms());
        Ok(review)
    }

    /// If it is to be signed: under which name, beside whom and until when. It is not escaped.
    pub fn signature_terms(&self) -> Option<String> {
        self.signing.as_ref().map(Signing::terms)
    }

    /// Refuses any digest but the one that the files have. Letter case does not count.
    pub fn expect(&self, digest: &str) -> Result<(), Refusal> {
        let found = HexDigest::from(self.contents().snapshot.digest());
        if found.matches_typed(digest) {
            return Ok(());
        }
        Err(Refusal::OtherDigest { expected: digest.to_owned(), found: found.to_string() })
    }

    /// Refuses a folder of manifests that compiling these files would not have written.
    pub fn expect_manifests(&self, folder: &Path) -> Result<(), Refusal> {
        compiled::verify(folder, &self.contents().snapshot, &self.contents().tools)
    }

    /// Makes the approval write stock Lampson's record too.
    pub fn include_lampson(&mut self) -> Result<(), Refusal> {
        self.lampson_workspace = Some(self.lampson.workspace_for(self.contents())?);
        Ok(())
    }

    /// What will not work under stock Lampson as it does here, for the person to read before
    /// approving. A line may quote a source, so it must be escaped for a terminal.
    #[doc(hidden)]
    pub fn lampson_warnings(&self) -> Vec<String> {
        let Contents { snapshot, tools, policy } = self.contents();
        let mut warnings = Vec::new();
        if policy.is_some() {
            warnings.push(
                "Lampson reads no policy: the callers, masks and modes of `policy.toml` do not \
                 apply to its calls"
                    .to_owned(),
            );
        }
        warnings.extend(refused_layouts(snapshot.layout()));
        warnings.extend(tools.iter().flat_map(misread_signatures));
        warnings
    }

    /// Signs if there is a key, records the approval, and gives the status of the files that were read.
    pub fn approve(self) -> Result<Status, Refusal> {
        let Contents { snapshot, tools, policy } = &self.comparison.contents;
        let approval = self.comparison.contents.approval();

        // Lampson's record is written first and published last, so that a fault in writing either
        // record approves nothing.
        let lampson_draft = match &self.lampson_workspace {
            Some(workspace) => Some(Draft::new(workspace, snapshot.hashes())?),
            None => None,
        };
        if let Some(signing) = self.signing {
            signing
                .sign(snapshot.root(), &approval, policy.as_ref())
                .map_err(Refusal::Signature)?;
        }
        let sources: Vec<_> = snapshot.files().collect();
        self.store.approve(&approval, &sources, &self.actor)?;
        if let Some(draft) = lampson_draft {
            draft.publish()?;
        }

        let standing =
            Standing { approval: Some(approval.into()), is_unchanged: true, ..Standing::default() };
        Ok(Status::of(snapshot, tools, &standing, false))
    }
}
