//! The table `chunks`, of the pieces of files that plans and the journal refer to.
//!
//! A chunk's name is its hash, so each version of a file is kept once, however many plans hold it.

use super::{Fault, Session};
use crate::model::{Bytes, CHUNK_BYTES, Content, HexDigest, Revision};

/// Up to this size, a file is no larger than the name of its chunk and that chunk's row.
const MAX_UNSHARED_BYTES: usize = 128;

/// A chunk that is there already is only marked as used.
pub(super) fn insert(transaction: &dyn Session, bytes: &[u8]) -> Result<HexDigest, Fault> {
    let hash = HexDigest::of(bytes);
    let now = transaction.seconds()?;
    let touch = "UPDATE chunks SET used = ?2 WHERE hash = ?1";
    if transaction.execute(touch, values![hash.as_str(), now])? == 0 {
        transaction.execute(
            "INSERT INTO chunks VALUES (?1, ?2, ?3)",
            values![hash.as_str(), now, bytes],
        )?;
    }
    Ok(hash)
}

pub(super) fn select(session: &dyn Session, hash: &HexDigest) -> Result<Vec<u8>, Fault> {
    match session.query_one("SELECT bytes FROM chunks WHERE hash = ?1", values![hash.as_str()])? {
        Some(row) if HexDigest::of(row.blob(0)?) == *hash => Ok(row.blob(0)?.to_vec()),
        _ => Err(Fault::Damaged("a piece of a stored file is missing or changed".to_owned())),
    }
}

/// Keeps a file as chunks, and gives their names. There are none for a file that is too small to share.
pub(super) fn share(transaction: &dyn Session, bytes: &[u8]) -> Result<Vec<HexDigest>, Fault> {
    if bytes.len() <= MAX_UNSHARED_BYTES {
        return Ok(Vec::new());
    }
    bytes.chunks(CHUNK_BYTES).map(|chunk| insert(transaction, chunk)).collect()
}

/// The same revision, with its files as chunks.
pub(super) fn share_revision(
    transaction: &dyn Session,
    revision: &Revision,
) -> Result<Revision, Fault> {
    let mut revision = revision.clone();
    for content in revision.differences.iter_mut().flat_map(|it| [&mut it.old, &mut it.new]) {
        let (Content::File(bytes, _) | Content::Tail(_, bytes)) = content else { continue };
        let Bytes::Inline(inline) = bytes else { continue };
        let chunks = share(transaction, inline)?;
        if !chunks.is_empty() {
            *bytes = Bytes::Chunked { size: bytes.size(), chunks };
        }
    }
    Ok(revision)
}

/// Forgets those that were last used before a time, in seconds since 1970. A plan's chunks are used when
/// the plan is made or later, so none that is as new as some plan can go.
pub(super) fn delete_unused(transaction: &dyn Session, before: i64) -> Result<(), Fault> {
    let oldest_plan = transaction.query_integer("SELECT min(made) FROM plans", &[])?;
    let before = before.min(oldest_plan.unwrap_or(before));
    let delete = "DELETE FROM chunks WHERE used < ?1 AND NOT EXISTS (SELECT 1 FROM journal)";
    transaction.execute(delete, values![before])?;
    Ok(())
}
