//! The table `call_ids`, of recent remote calls.

use std::time::Duration;

use super::{Fault, Session};
use crate::model::HexDigest;

/// Tells whether the id is new.
pub(super) fn claim(
    transaction: &dyn Session,
    id: &str,
    lifetime: Duration,
) -> Result<bool, Fault> {
    let now = transaction.seconds()?;
    let oldest = now.saturating_sub_unsigned(lifetime.as_secs());
    transaction.execute("DELETE FROM call_ids WHERE seen < ?1", values![oldest])?;

    // A hash keeps the row small, however long the sender's id is.
    let hash = HexDigest::of(id);
    let insert = "INSERT INTO call_ids VALUES (?1, ?2) ON CONFLICT DO NOTHING";
    Ok(transaction.execute(insert, values![hash.as_str(), now])? == 1)
}

pub(super) fn release(transaction: &dyn Session, id: &str) -> Result<(), Fault> {
    transaction
        .execute("DELETE FROM call_ids WHERE hash = ?1", values![HexDigest::of(id).as_str()])?;
    Ok(())
}
