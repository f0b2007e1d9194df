//! The stored forms of the model's types, which every kind of store shares.
//!
//! Invariant: these types are the format. A field may be added with a default; none is renamed or
//! removed, and `tests/stored` has a store of each version to prove it.

mod approval;
mod entry;
mod keys;
mod notice;
mod plan;
mod progress;
mod proposal;
mod revision;

pub(super) use approval::{decode_approval, encode_approval, statement_id};
pub(super) use entry::{entry_json, is_step_action};
pub(super) use keys::{Keys, name_key, user_key};
pub(super) use notice::{NoticeRecord, plan_notice, readiness_notice, readiness_summary};
pub(super) use plan::{
    PartKind, StateRecord, decode_heading, decode_path, encode_heading, encode_path,
};
pub(super) use progress::{Progress, decode_progress, encode_progress};
pub(super) use proposal::{decode_proposal, encode_proposal};
pub(super) use revision::{decode_journal, decode_revision, encode_journal, encode_revision};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A value that cannot be turned into its record, or the reverse.
#[derive(Debug, thiserror::Error)]
pub(super) enum RecordError {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Decode(#[from] rmp_serde::decode::Error),
    #[error("a plan has a part of the unknown kind `{0}`")]
    UnknownKind(String),
    #[error(transparent)]
    Encode(#[from] rmp_serde::encode::Error),
}

type Result<T> = std::result::Result<T, RecordError>;

/// MessagePack, because records hold whole files. Fields go by name, so that more can be added.
fn pack(record: &impl Serialize) -> Result<Vec<u8>> {
    Ok(rmp_serde::to_vec_named(record)?)
}

fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    Ok(rmp_serde::from_slice(bytes)?)
}

/// A path in the toolbox starts there, so that it outlasts a move of the folder. Joining the toolbox's path
/// to it gives it back, and leaves any other path as it is, as all those of version 1 are.
fn stored_path(path: &Path, toolbox: &Path) -> PathBuf {
    path.strip_prefix(toolbox).unwrap_or(path).to_owned()
}

fn whole_path(stored: &Path, toolbox: &Path) -> PathBuf {
    // Collecting the components drops the final `/` that joining an empty path leaves.
    toolbox.join(stored).components().collect()
}
