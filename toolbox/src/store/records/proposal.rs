//! What a pending plan proposes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use synsema_runtime::{FileAction, FileChange, Read};

use super::{RecordError, Result, pack, unpack};
use crate::model::{HexDigest, Identity, Proposal, Replay, StepPart, StepPartKind};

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
    #[serde(default)]
    step: Vec<PartRecord>,
    #[serde(default)]
    replay: Option<ReplayRecord>,
}

#[derive(Serialize, Deserialize)]
struct PartRecord {
    kind: String,
    text: String,
    exact: Option<HexDigest>,
    origins: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
struct ReplayRecord {
    seed: [u8; 32],
    clock: Vec<f64>,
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
        step: proposal.step.iter().map(PartRecord::from).collect(),
        replay: proposal.replay.clone().map(|Replay { seed, clock }| ReplayRecord { seed, clock }),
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
        step: record.step.into_iter().map(StepPart::try_from).collect::<Result<_>>()?,
        replay: record.replay.map(|ReplayRecord { seed, clock }| Replay { seed, clock }),
    })
}

impl From<&StepPart> for PartRecord {
    fn from(part: &StepPart) -> Self {
        let StepPart { kind, text, exact, origins } = part.clone();
        Self { kind: kind.name().to_owned(), text, exact, origins }
    }
}

impl TryFrom<PartRecord> for StepPart {
    type Error = RecordError;

    fn try_from(record: PartRecord) -> Result<Self> {
        let PartRecord { kind: name, text, exact, origins } = record;
        let kind = StepPartKind::ALL.into_iter().find(|kind| kind.name() == name);
        Ok(Self { kind: kind.ok_or(RecordError::UnknownKind(name))?, text, exact, origins })
    }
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
