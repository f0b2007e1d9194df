//! The tables `plans` and `plan_parts`.
//!
//! Invariant: a plan's state only moves forward, and in the transaction that records why.

use std::time::{Duration, SystemTime};

use rusqlite::{Connection, Row, Rows, Transaction, params};

use super::{Fault, checked_record, checksum};
use crate::model::{PlanHeading, PlanId, PlanState, Revision, StoredPlan};
use crate::store::records::{self, PartKind, RecordError, StateRecord};
use crate::store::{TIME_TO_COMMIT, TIME_TO_FORGET};

/// `now` is in seconds since 1970.
pub(super) fn insert(
    transaction: &Transaction,
    id: &PlanId,
    heading: &PlanHeading,
    now: i64,
    state: StateRecord,
) -> Result<(), Fault> {
    let record = records::encode_heading(heading)?;
    let row = params![record, checksum(&record), id.as_str(), now, state.name()];
    transaction.execute("INSERT INTO plans VALUES (?, ?, ?, ?, ?)", row)?;
    Ok(())
}

pub(super) fn insert_part(
    transaction: &Transaction,
    id: &PlanId,
    kind: PartKind,
    record: &[u8],
) -> Result<(), Fault> {
    let row = params![record, checksum(record), id.as_str(), kind.name()];
    transaction.execute("INSERT INTO plan_parts VALUES (?, ?, ?, ?)", row)?;
    Ok(())
}

pub(super) fn delete_old(transaction: &Transaction, now: i64) -> Result<(), Fault> {
    let oldest = now.saturating_sub_unsigned(TIME_TO_FORGET.as_secs());
    let parts = "DELETE FROM plan_parts WHERE plan IN (SELECT id FROM plans WHERE made < ?)";
    transaction.execute(parts, [oldest])?;
    transaction.execute("DELETE FROM plans WHERE made < ?", [oldest])?;
    Ok(())
}

/// Moves a plan to a state, if it is in the state that this starts from.
pub(super) fn advance(
    transaction: &Transaction,
    id: &PlanId,
    from: StateRecord,
    to: StateRecord,
) -> Result<(), Fault> {
    let update = "UPDATE plans SET state = ? WHERE id = ? AND state = ?";
    transaction.execute(update, [to.name(), id.as_str(), from.name()])?;
    Ok(())
}

/// Notes that a revision has been made under a plan.
pub(super) fn note_made(
    transaction: &Transaction,
    id: &PlanId,
    revision: &Revision,
) -> Result<(), Fault> {
    if revision.is_reversal {
        advance(transaction, id, StateRecord::Applied, StateRecord::Undone)?;
        return advance(transaction, id, StateRecord::Committed, StateRecord::Undone);
    }
    advance(transaction, id, StateRecord::Draft, StateRecord::Applied)?;
    advance(transaction, id, StateRecord::Pending, StateRecord::Committed)?;
    insert_part(transaction, id, PartKind::Revision, &records::encode_revision(revision)?)
}

pub(super) fn select_all(
    connection: &Connection,
    now: SystemTime,
) -> Result<Vec<StoredPlan>, Fault> {
    let mut select = connection.prepare("SELECT * FROM plans ORDER BY rowid")?;
    visible_plans(select.query([])?, now)
}

pub(super) fn select_one(
    connection: &Connection,
    id: &PlanId,
    now: SystemTime,
) -> Result<Option<StoredPlan>, Fault> {
    let mut select = connection.prepare_cached("SELECT * FROM plans WHERE id = ?")?;
    Ok(visible_plans(select.query([id.as_str()])?, now)?.pop())
}

pub(super) fn select_parts<T>(
    connection: &Connection,
    id: &PlanId,
    kind: PartKind,
    decode: fn(&[u8]) -> Result<T, RecordError>,
) -> Result<Vec<T>, Fault> {
    let query = "SELECT record, hash FROM plan_parts WHERE plan = ? AND kind = ? ORDER BY rowid";
    let mut select = connection.prepare_cached(query)?;
    let mut rows = select.query([id.as_str(), kind.name()])?;
    let mut parts = Vec::new();
    while let Some(row) = rows.next()? {
        parts.push(decode(checked_record(row, "a plan")?)?);
    }
    Ok(parts)
}

fn visible_plans(mut rows: Rows, now: SystemTime) -> Result<Vec<StoredPlan>, Fault> {
    let mut plans = Vec::new();
    while let Some(row) = rows.next()? {
        plans.extend(visible_plan(row, now)?);
    }
    Ok(plans)
}

fn visible_plan(row: &Row, now: SystemTime) -> Result<Option<StoredPlan>, Fault> {
    let made = SystemTime::UNIX_EPOCH + Duration::from_secs(row.get::<_, u32>("made")?.into());
    let is_too_old = now.duration_since(made).is_ok_and(|age| age >= TIME_TO_COMMIT);
    let state = match StateRecord::from_name(row.get_ref("state")?.as_str()?) {
        None => return Err(Fault::Damaged("a plan has an unknown state".to_owned())),
        Some(StateRecord::Draft) => return Ok(None),
        Some(StateRecord::Pending) if is_too_old => PlanState::Expired,
        Some(StateRecord::Pending) => PlanState::Pending,
        Some(StateRecord::Committed) => PlanState::Committed,
        Some(StateRecord::Applied) => PlanState::Applied,
        Some(StateRecord::Undone) => PlanState::Undone,
    };
    Ok(Some(StoredPlan {
        id: row.get_ref("id")?.as_str()?.into(),
        made,
        state,
        heading: records::decode_heading(checked_record(row, "a plan")?)?,
    }))
}
