//! A plan: its heading, its state, and the kinds of its parts.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::SubjectRecord;
use super::{Progress, Result, pack, stored_path, unpack, whole_path};
use crate::model::{
    Conversation, HexDigest, PlanHeading, PlanProgress, PlannedCall, PlannedStep, PrivateRead,
};

/// A plan's state as it is stored. A pending plan expires by its age, whether or not that is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::store) enum StateRecord {
    /// Its first writes are not made yet, so it is hidden.
    Draft,
    Pending,
    Expired,
    Stale,
    Rejected,
    Committing,
    Committed,
    Failed,
    Applied,
    Undone,
}

impl StateRecord {
    pub(in crate::store) fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Pending => "pending",
            Self::Expired => "expired",
            Self::Stale => "stale",
            Self::Rejected => "rejected",
            Self::Committing => "committing",
            Self::Committed => "committed",
            Self::Failed => "failed",
            Self::Applied => "applied",
            Self::Undone => "undone",
        }
    }

    pub(in crate::store) fn from_name(name: &str) -> Option<Self> {
        use StateRecord::*;
        let all = [
            Draft, Pending, Expired, Stale, Rejected, Committing, Committed, Failed, Applied,
            Undone,
        ];
        all.into_iter().find(|state| state.name() == name)
    }
}

#[derive(Clone, Copy)]
pub(in crate::store) enum PartKind {
    Proposal,
    Revision,
    PathContainingSecret,
    Progress,
}

impl PartKind {
    pub(in crate::store) fn name(self) -> &'static str {
        match self {
            Self::Proposal => "proposal",
            Self::Revision => "revision",
            Self::PathContainingSecret => "telling_path",
            Self::Progress => "progress",
        }
    }

    pub(in crate::store) fn from_name(name: &str) -> Option<Self> {
        let all = [Self::Proposal, Self::Revision, Self::PathContainingSecret, Self::Progress];
        all.into_iter().find(|kind| kind.name() == name)
    }
}

#[derive(Serialize, Deserialize)]
struct HeadingRecord {
    subject: SubjectRecord,
    call: CallRecord,
    paths: Vec<String>,
    #[serde(default)]
    terms: Option<HexDigest>,
    #[serde(default)]
    result: Option<Progress>,
    /// Version 1 has the thread only in the ctx.
    #[serde(default)]
    thread: Option<Value>,
    #[serde(default)]
    conversation: Option<HexDigest>,
}

#[derive(Serialize, Deserialize)]
struct CallRecord {
    arguments: Value,
    ctx: Value,
    step: Option<StepRecord>,
    #[serde(default)]
    private_reads: Vec<ReadRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ReadRecord {
    what: String,
    tool: String,
    time: String,
}

impl From<PrivateRead> for ReadRecord {
    fn from(PrivateRead { what, tool, time }: PrivateRead) -> Self {
        Self { what, tool, time }
    }
}

impl From<ReadRecord> for PrivateRead {
    fn from(ReadRecord { what, tool, time }: ReadRecord) -> Self {
        Self { what, tool, time }
    }
}

#[derive(Serialize, Deserialize)]
struct StepRecord {
    summary: String,
    outline: String,
    possible_changes: Vec<String>,
    #[serde(default)]
    is_exact: bool,
}

pub(in crate::store) fn encode_heading(heading: &PlanHeading) -> Result<Vec<u8>> {
    let PlannedCall { arguments, ctx, step, private_reads } = heading.call.clone();
    let private_reads = private_reads.into_iter().map(ReadRecord::from).collect();
    let step = step.map(|PlannedStep { summary, outline, possible_changes, is_exact }| {
        StepRecord { summary, outline, possible_changes, is_exact }
    });
    pack(&HeadingRecord {
        subject: (&heading.subject).into(),
        call: CallRecord { arguments, ctx, step, private_reads },
        conversation: heading.conversation.clone().map(|conversation| conversation.0),
        paths: heading.paths.clone(),
        terms: heading.terms.clone(),
        result: heading.result.as_ref().map(Progress::from),
        thread: heading.thread.clone(),
    })
}

pub(in crate::store) fn decode_heading(bytes: &[u8]) -> Result<PlanHeading> {
    let record: HeadingRecord = unpack(bytes)?;
    let CallRecord { arguments, ctx, step, private_reads } = record.call;
    let private_reads = private_reads.into_iter().map(PrivateRead::from).collect();
    let step = step.map(|StepRecord { summary, outline, possible_changes, is_exact }| {
        PlannedStep { summary, outline, possible_changes, is_exact }
    });
    let mut progress = PlanProgress::default();
    if let Some(result) = record.result {
        result.add_to(&mut progress);
    }
    Ok(PlanHeading {
        subject: record.subject.into(),
        thread: record.thread.or_else(|| ctx.get("thread").cloned()),
        call: PlannedCall { arguments, ctx, step, private_reads },
        conversation: record.conversation.map(Conversation),
        paths: record.paths,
        terms: record.terms,
        result: progress.result,
    })
}

pub(in crate::store) fn encode_path(path: &str, toolbox: &Path) -> Result<Vec<u8>> {
    pack(&stored_path(Path::new(path), toolbox))
}

pub(in crate::store) fn decode_path(bytes: &[u8], toolbox: &Path) -> Result<String> {
    Ok(whole_path(unpack(bytes)?, toolbox).to_string_lossy().into_owned())
}
