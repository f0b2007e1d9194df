//! What a pending plan proposes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_runtime::{FileAction, FileChange, Read};

use super::{RecordError, Result, pack, stored_path, unpack, whole_path};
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
    /// Version 1 had room for only one.
    withheld_variable: Option<String>,
    #[serde(default)]
    withheld_variables: Vec<String>,
    spending_caps: Option<String>,
    #[serde(default)]
    step: Vec<PartRecord>,
    #[serde(default)]
    replay: Option<ReplayRecord>,
    #[serde(default)]
    free_ways_out: u64,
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
    /// If there are any, the action's bytes are kept under these names instead.
    #[serde(default)]
    chunks: Vec<HexDigest>,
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

/// `share` keeps a file as chunks, and gives their names. A file for which it gives none stays in the record.
pub(in crate::store) fn encode_proposal<E: From<RecordError>>(
    proposal: &Proposal,
    toolbox: &Path,
    share: impl Fn(&[u8]) -> std::result::Result<Vec<HexDigest>, E>,
) -> std::result::Result<Vec<u8>, E> {
    let mut changes = Vec::new();
    for FileChange { path, action } in &proposal.changes {
        let mut record = ChangeRecord {
            path: stored_path(path, toolbox),
            action: action.into(),
            chunks: Vec::new(),
        };
        if let ActionRecord::Write(bytes) | ActionRecord::Append(bytes) = &mut record.action {
            record.chunks = share(bytes)?;
            if !record.chunks.is_empty() {
                *bytes = &[];
            }
        }
        changes.push(record);
    }

    let read_set =
        proposal.read_set.iter().map(|(read, hash)| (ReadRecord::of(read, toolbox), *hash));
    Ok(pack(&ProposalRecord {
        digest: proposal.digest.clone(),
        read_set: read_set.collect(),
        changes,
        arguments: proposal.arguments.clone(),
        ctx: proposal.ctx.clone(),
        caller: (&proposal.caller).into(),
        withheld_variable: None,
        withheld_variables: proposal.withheld_variables.clone(),
        spending_caps: proposal.spending_caps.clone(),
        free_ways_out: proposal.free_ways_out,
        step: proposal.step.iter().map(PartRecord::from).collect(),
        replay: proposal.replay.clone().map(|Replay { seed, clock }| ReplayRecord { seed, clock }),
    })?)
}

/// `load` gives the chunk of a name.
pub(in crate::store) fn decode_proposal<E: From<RecordError>>(
    bytes: &[u8],
    toolbox: &Path,
    load: impl Fn(&HexDigest) -> std::result::Result<Vec<u8>, E>,
) -> std::result::Result<Proposal, E> {
    let record: ProposalRecord = unpack(bytes)?;
    let mut changes = Vec::new();
    for ChangeRecord { path, action, chunks } in record.changes {
        let mut action = FileAction::from(action);
        if let FileAction::Write(bytes) | FileAction::Append(bytes) = &mut action {
            for chunk in &chunks {
                bytes.extend(load(chunk)?);
            }
        }
        changes.push(FileChange { path: whole_path(&path, toolbox), action });
    }

    let read_set = record.read_set.iter().map(|(read, hash)| (read.to_read(toolbox), *hash));
    Ok(Proposal {
        digest: record.digest,
        read_set: read_set.collect(),
        changes,
        arguments: record.arguments,
        ctx: record.ctx,
        caller: record.caller.into(),
        withheld_variables: record
            .withheld_variable
            .into_iter()
            .chain(record.withheld_variables)
            .collect(),
        spending_caps: record.spending_caps,
        free_ways_out: record.free_ways_out,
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

impl ReadRecord {
    fn of(read: &Read, toolbox: &Path) -> Self {
        match read {
            Read::Entry(path) => Self::Entry(stored_path(path, toolbox)),
            Read::Listing(path) => Self::Listing(stored_path(path, toolbox)),
            Read::Database(path) => Self::Database(stored_path(path, toolbox)),
        }
    }

    fn to_read(&self, toolbox: &Path) -> Read {
        match self {
            Self::Entry(path) => Read::Entry(whole_path(path, toolbox)),
            Self::Listing(path) => Read::Listing(whole_path(path, toolbox)),
            Self::Database(path) => Read::Database(whole_path(path, toolbox)),
        }
    }
}

impl<'a> From<&'a FileAction> for ActionRecord<'a> {
    fn from(action: &'a FileAction) -> Self {
        match action {
            FileAction::Write(bytes) => Self::Write(bytes),
            FileAction::Append(bytes) => Self::Append(bytes),
            FileAction::MakeFolder => Self::MakeFolder,
            FileAction::RemoveFile => Self::RemoveFile,
            FileAction::RemoveFolder => Self::RemoveFolder,
        }
    }
}

impl From<ActionRecord<'_>> for FileAction {
    fn from(record: ActionRecord) -> Self {
        match record {
            ActionRecord::Write(bytes) => Self::Write(bytes.to_vec()),
            ActionRecord::Append(bytes) => Self::Append(bytes.to_vec()),
            ActionRecord::MakeFolder => Self::MakeFolder,
            ActionRecord::RemoveFile => Self::RemoveFile,
            ActionRecord::RemoveFolder => Self::RemoveFolder,
        }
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
