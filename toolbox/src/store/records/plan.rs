//! A plan: its heading, its state, and the parts that are read only to commit or undo it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_runtime::{FileAction, FileChange, Read};

use super::entry::SubjectRecord;
use super::{Result, pack, unpack};
use crate::model::{HexDigest, Identity, PlanHeading, PlannedCall, PlannedStep, Proposal};

/// A plan's state as it is stored. Expiry is not stored: it follows from the plan's age.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::store) enum StateRecord {
    /// Its first writes are not made yet, so it is hidden.
    Draft,
    Pending,
    Committed,
    Applied,
    Undone,
}

impl StateRecord {
    pub(in crate::store) fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Pending => "pending",
            Self::Committed => "committed",
            Self::Applied => "applied",
            Self::Undone => "undone",
        }
    }

    pub(in crate::store) fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Draft, Self::Pending, Self::Committed, Self::Applied, Self::Undone];
        all.into_iter().find(|state| state.name() == name)
    }
}

#[derive(Clone, Copy)]
pub(in crate::store) enum PartKind {
    Proposal,
    Revision,
    PathContainingSecret,
}

impl PartKind {
    pub(in crate::store) fn name(self) -> &'static str {
        match self {
            Self::Proposal => "proposal",
            Self::Revision => "revision",
            Self::PathContainingSecret => "telling_path",
        }
    }
}

#[derive(Serialize, Deserialize)]
struct HeadingRecord {
    subject: SubjectRecord,
    call: CallRecord,
    paths: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct CallRecord {
    arguments: Value,
    ctx: Value,
    step: Option<StepRecord>,
}

#[derive(Serialize, Deserialize)]
struct StepRecord {
    summary: String,
    outline: String,
    possible_changes: Vec<String>,
}

pub(in crate::store) fn encode_heading(heading: &PlanHeading) -> Result<Vec<u8>> {
    let PlannedCall { arguments, ctx, step } = heading.call.clone();
    let step = step.map(|PlannedStep { summary, outline, possible_changes }| StepRecord {
        summary,
        outline,
        possible_changes,
    });
    pack(&HeadingRecord {
        subject: (&heading.subject).into(),
        call: CallRecord { arguments, ctx, step },
        paths: heading.paths.clone(),
    })
}

pub(in crate::store) fn decode_heading(bytes: &[u8]) -> Result<PlanHeading> {
    let record: HeadingRecord = unpack(bytes)?;
    let CallRecord { arguments, ctx, step } = record.call;
    let step = step.map(|StepRecord { summary, outline, possible_changes }| PlannedStep {
        summary,
        outline,
        possible_changes,
    });
    Ok(PlanHeading {
        subject: record.subject.into(),
        call: PlannedCall { arguments, ctx, step },
        paths: record.paths,
    })
}

#[derive(Serialize, Deserialize)]
struct ProposalRecord<'a> {
    digest: HexDigest,
    #[serde(rename = "basis")]
    read_set: BTreeMap<ReadRecord, [u8; 32]>,
    #[serde(borrow)]
    changes: Vec<ChangeRecord<'a>>,
    arguments: String,
    ctx: String,
    caller: IdentityRecord,
    withheld_variable: Option<String>,
    spending_caps: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum ReadRecord {
    Entry(PathBuf),
    Listing(PathBuf),
    Database(PathBuf),
}

#[derive(Serialize, Deserialize)]
struct ChangeRecord<'a> {
    path: PathBuf,
    #[serde(borrow)]
    action: ActionRecord<'a>,
}

#[derive(Serialize, Deserialize)]
enum ActionRecord<'a> {
    Write(#[serde(with = "serde_bytes")] &'a [u8]),
    Append(#[serde(with = "serde_bytes")] &'a [u8]),
    MakeFolder,
    RemoveFile,
    RemoveFolder,
}

#[derive(Serialize, Deserialize)]
enum IdentityRecord {
    Unnamed,
    Named(String),
    FromCtx,
}

pub(in crate::store) fn encode_proposal(proposal: &Proposal) -> Result<Vec<u8>> {
    pack(&ProposalRecord {
        digest: proposal.digest.clone(),
        read_set: proposal.read_set.iter().map(|(read, hash)| (read.into(), *hash)).collect(),
        changes: proposal.changes.iter().map(ChangeRecord::from).collect(),
        arguments: proposal.arguments.clone(),
        ctx: proposal.ctx.clone(),
        caller: (&proposal.caller).into(),
        withheld_variable: proposal.withheld_variable.clone(),
        spending_caps: proposal.spending_caps.clone(),
    })
}

pub(in crate::store) fn decode_proposal(bytes: &[u8]) -> Result<Proposal> {
    let record: ProposalRecord = unpack(bytes)?;
    Ok(Proposal {
        digest: record.digest,
        read_set: record.read_set.into_iter().map(|(read, hash)| (read.into(), hash)).collect(),
        changes: record.changes.into_iter().map(FileChange::from).collect(),
        arguments: record.arguments,
        ctx: record.ctx,
        caller: record.caller.into(),
        withheld_variable: record.withheld_variable,
        spending_caps: record.spending_caps,
    })
}

pub(in crate::store) fn encode_path(path: &str) -> Result<Vec<u8>> {
    pack(&path)
}

pub(in crate::store) fn decode_path(bytes: &[u8]) -> Result<String> {
    unpack(bytes)
}

impl From<&Read> for ReadRecord {
    fn from(read: &Read) -> Self {
        match read.clone() {
            Read::Entry(path) => Self::Entry(path),
            Read::Listing(path) => Self::Listing(path),
            Read::Database(path) => Self::Database(path),
        }
    }
}

impl From<ReadRecord> for Read {
    fn from(record: ReadRecord) -> Self {
        match record {
            ReadRecord::Entry(path) => Self::Entry(path),
            ReadRecord::Listing(path) => Self::Listing(path),
            ReadRecord::Database(path) => Self::Database(path),
        }
    }
}

impl<'a> From<&'a FileChange> for ChangeRecord<'a> {
    fn from(change: &'a FileChange) -> Self {
        let action = match &change.action {
            FileAction::Write(bytes) => ActionRecord::Write(bytes),
            FileAction::Append(bytes) => ActionRecord::Append(bytes),
            FileAction::MakeFolder => ActionRecord::MakeFolder,
            FileAction::RemoveFile => ActionRecord::RemoveFile,
            FileAction::RemoveFolder => ActionRecord::RemoveFolder,
        };
        Self { path: change.path.clone(), action }
    }
}

impl From<ChangeRecord<'_>> for FileChange {
    fn from(record: ChangeRecord) -> Self {
        let action = match record.action {
            ActionRecord::Write(bytes) => FileAction::Write(bytes.to_vec()),
            ActionRecord::Append(bytes) => FileAction::Append(bytes.to_vec()),
            ActionRecord::MakeFolder => FileAction::MakeFolder,
            ActionRecord::RemoveFile => FileAction::RemoveFile,
            ActionRecord::RemoveFolder => FileAction::RemoveFolder,
        };
        Self { path: record.path, action }
    }
}

impl From<&Identity> for IdentityRecord {
    fn from(identity: &Identity) -> Self {
        match identity {
            Identity::Unnamed => Self::Unnamed,
            Identity::Named(name) => Self::Named(name.clone()),
            Identity::FromCtx => Self::FromCtx,
        }
    }
}

impl From<IdentityRecord> for Identity {
    fn from(record: IdentityRecord) -> Self {
        match record {
            IdentityRecord::Unnamed => Self::Unnamed,
            IdentityRecord::Named(name) => Self::Named(name),
            IdentityRecord::FromCtx => Self::FromCtx,
        }
    }
}
