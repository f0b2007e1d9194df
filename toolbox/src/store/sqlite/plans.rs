//! The tables `plans` and `plan_parts`.

use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OptionalExtension, Row, Rows, Transaction, params};

use super::{Fault, checked_record, checksum};
use crate::model::{HexDigest, PlanHeading, PlanId, PlanProgress, PlanState, StoredPlan, Twin};
use crate::store::records::{self, PartKind, RecordError, StateRecord};
use crate::store::{TIME_TO_COMMIT, TIME_TO_FORGET};

/// `now` is in seconds since 1970. With no twin it is a draft.
pub(super) fn insert(
    transaction: &Transaction,
    id: &PlanId,
    heading: &PlanHeading,
    now: i64,
    twin: Option<&Twin>,
) -> Result<(), Fault> {
    let record = records::encode_heading(heading)?;
    let state = if twin.is_some() { StateRecord::Pending } else { StateRecord::Draft };
    let request = twin.map(|twin| twin.request.as_str());
    let change = twin.map(|twin| twin.change.as_str());
    let row = params![record, checksum(&record), id.as_str(), now, state.name(), request, change];
    transaction.execute("INSERT INTO plans VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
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

/// The plan that is pending for a request, and has not expired, with the hash of its change.
pub(super) fn select_pending(
    connection: &Connection,
    request: &HexDigest,
    now: i64,
) -> Result<Option<(PlanId, HexDigest)>, Fault> {
    let query = "SELECT id, change FROM plans WHERE request = ? AND state = ? AND made > ?";
    let oldest = now.saturating_sub_unsigned(TIME_TO_COMMIT.as_secs());
    let values = params![request.as_str(), StateRecord::Pending.name(), oldest];
    let found: Option<(String, String)> =
        connection.query_row(query, values, |row| row.try_into()).optional()?;
    Ok(found.map(|(id, change)| (id.into(), HexDigest::from_hex(change))))
}

pub(super) fn select_all(
    connection: &Connection,
    now: SystemTime,
) -> Result<Vec<StoredPlan>, Fault> {
    let mut select = connection.prepare("SELECT * FROM plans ORDER BY rowid")?;
    visible_plans(connection, select.query([])?, now)
}

pub(super) fn select_one(
    connection: &Connection,
    id: &PlanId,
    now: SystemTime,
) -> Result<Option<StoredPlan>, Fault> {
    let mut select = connection.prepare_cached("SELECT * FROM plans WHERE id = ?")?;
    Ok(visible_plans(connection, select.query([id.as_str()])?, now)?.pop())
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

fn visible_plans(
    connection: &Connection,
    mut rows: Rows,
    now: SystemTime,
) -> Result<Vec<StoredPlan>, Fault> {
    let mut plans = Vec::new();
    while let Some(row) = rows.next()? {
        plans.extend(visible_plan(connection, row, now)?);
    }
    Ok(plans)
}

fn visible_plan(
    connection: &Connection,
    row: &Row,
    now: SystemTime,
) -> Result<Option<StoredPlan>, Fault> {
    let made = SystemTime::UNIX_EPOCH + Duration::from_secs(row.get::<_, u32>("made")?.into());
    let is_too_old = now.duration_since(made).is_ok_and(|age| age >= TIME_TO_COMMIT);
    let state = match StateRecord::from_name(row.get_ref("state")?.as_str()?) {
        None => return Err(Fault::Damaged("a plan has an unknown state".to_owned())),
        Some(StateRecord::Draft) => return Ok(None),
        Some(StateRecord::Pending) if is_too_old => PlanState::Expired,
        Some(StateRecord::Pending) => PlanState::Pending,
        Some(StateRecord::Stale) => PlanState::Stale,
        Some(StateRecord::Rejected) => PlanState::Rejected,
        Some(StateRecord::Committing) => PlanState::Committing,
        Some(StateRecord::Failed) => PlanState::Failed,
        Some(StateRecord::Committed) => PlanState::Committed,
        Some(StateRecord::Applied) => PlanState::Applied,
        Some(StateRecord::Undone) => PlanState::Undone,
    };
    let id = PlanId::from(row.get_ref("id")?.as_str()?);
    let mut progress = PlanProgress::default();
    for happening in select_parts(connection, &id, PartKind::Progress, records::decode_progress)? {
        happening.add_to(&mut progress);
    }
    // An undo that was taken back has left its name here.
    if state != PlanState::Undone {
        progress.undone_by = None;
    }
    Ok(Some(StoredPlan {
        id,
        progress,
        made,
        state,
        heading: records::decode_heading(checked_record(row, "a plan")?)?,
    }))
}
