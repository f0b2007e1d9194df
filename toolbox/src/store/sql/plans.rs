//! The tables `plans` and `plan_parts`.

use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Fault, Row, Session, Value, checked_record, checksum, chunks};
use crate::model::{
    HexDigest, PlanHeading, PlanId, PlanProgress, PlanState, Proposal, Revision, StoredPlan, Twin,
};
use crate::store::TIME_TO_COMMIT;
use crate::store::records::{self, Keys, PartKind, Progress, StateRecord};

/// With no twin it is a draft.
pub(super) fn insert(
    transaction: &dyn Session,
    id: &PlanId,
    heading: &PlanHeading,
    twin: Option<&Twin>,
) -> Result<(), Fault> {
    let record = records::encode_heading(heading)?;
    let hash = checksum(&record);
    let now = transaction.seconds()?;
    let state = if twin.is_some() { StateRecord::Pending } else { StateRecord::Draft };
    let request = twin.map(|twin| twin.request.as_str());
    let change = twin.map(|twin| twin.change.as_str());
    let keys = Keys::of_plan(heading);
    let row = values![
        &*record,
        &*hash,
        id.as_str(),
        now,
        state.name(),
        request,
        change,
        keys.caller.as_deref(),
        keys.tool.as_deref(),
        keys.user.as_deref()
    ];
    transaction
        .execute("INSERT INTO plans VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)", row)?;
    Ok(())
}

pub(super) fn insert_part(
    transaction: &dyn Session,
    id: &PlanId,
    kind: PartKind,
    record: &[u8],
) -> Result<(), Fault> {
    let insert = "INSERT INTO plan_parts VALUES (?1, ?2, ?3, ?4)";
    transaction.execute(insert, values![record, &*checksum(record), id.as_str(), kind.name()])?;
    Ok(())
}

pub(super) fn select_parts<T, E>(
    session: &dyn Session,
    id: &PlanId,
    kind: PartKind,
    decode: impl Fn(&[u8]) -> Result<T, E>,
) -> Result<Vec<T>, Fault>
where
    Fault: From<E>,
{
    let query = "SELECT record, hash FROM plan_parts WHERE plan = ?1 AND kind = ?2 ORDER BY rowid";
    let mut parts = Vec::new();
    for row in session.query(query, values![id.as_str(), kind.name()])? {
        parts.push(decode(checked_record(&row, "a plan")?)?);
    }
    Ok(parts)
}

pub(super) fn insert_proposal(
    transaction: &dyn Session,
    id: &PlanId,
    proposal: &Proposal,
    toolbox: &Path,
) -> Result<(), Fault> {
    let record =
        records::encode_proposal(proposal, toolbox, |bytes| chunks::share(transaction, bytes))?;
    insert_part(transaction, id, PartKind::Proposal, &record)
}

pub(super) fn select_proposal(
    session: &dyn Session,
    id: &PlanId,
    toolbox: &Path,
) -> Result<Option<Proposal>, Fault> {
    let decode = |record: &[u8]| {
        records::decode_proposal(record, toolbox, |hash| chunks::select(session, hash))
    };
    Ok(select_parts(session, id, PartKind::Proposal, decode)?.pop())
}

pub(super) fn insert_revision(
    transaction: &dyn Session,
    id: &PlanId,
    revision: &Revision,
    toolbox: &Path,
) -> Result<(), Fault> {
    let record = records::encode_revision(chunks::share_revision(transaction, revision)?, toolbox)?;
    insert_part(transaction, id, PartKind::Revision, &record)
}

pub(super) fn select_revisions(
    session: &dyn Session,
    id: &PlanId,
    toolbox: &Path,
) -> Result<Vec<Revision>, Fault> {
    select_parts(session, id, PartKind::Revision, |record| {
        records::decode_revision(record, toolbox)
    })
}

pub(super) fn delete(transaction: &dyn Session, id: &PlanId) -> Result<(), Fault> {
    transaction.execute("DELETE FROM plan_parts WHERE plan = ?1", values![id.as_str()])?;
    transaction.execute("DELETE FROM plans WHERE id = ?1", values![id.as_str()])?;
    Ok(())
}

/// Forgets every plan from before a time, in seconds since 1970.
pub(super) fn delete_old(transaction: &dyn Session, before: i64) -> Result<(), Fault> {
    let parts = "DELETE FROM plan_parts WHERE plan IN (SELECT id FROM plans WHERE made < ?1)";
    transaction.execute(parts, values![before])?;
    transaction.execute("DELETE FROM plans WHERE made < ?1", values![before])?;
    Ok(())
}

/// The plan that is pending for a request, and has not expired, with the hash of its change.
pub(super) fn select_pending(
    session: &dyn Session,
    request: &HexDigest,
) -> Result<Option<(PlanId, HexDigest)>, Fault> {
    let query =
        "SELECT id, change FROM plans WHERE request = ?1 AND state = 'pending' AND made > ?2";
    let found = session.query_one(query, values![request.as_str(), last_expired(session)?])?;
    let Some(row) = found else { return Ok(None) };
    Ok(Some((row.text(0)?.into(), HexDigest::from_hex(row.text(1)?))))
}

pub(super) fn count_pending(session: &dyn Session) -> Result<i64, Fault> {
    let query = "SELECT count(*) FROM plans WHERE state = 'pending' AND made > ?1";
    Ok(session.query_integer(query, values![last_expired(session)?])?.unwrap_or(0))
}

/// Those that have expired, and are still stored as pending.
pub(super) fn select_overdue(session: &dyn Session) -> Result<Vec<PlanId>, Fault> {
    let query = "SELECT id FROM plans WHERE state = 'pending' AND made <= ?1";
    let rows = session.query(query, values![last_expired(session)?])?;
    rows.iter().map(|row| Ok(row.text(0)?.into())).collect()
}

/// A pending plan that was made at this time or before, in seconds since 1970, has expired.
pub(super) fn last_expired(session: &dyn Session) -> Result<i64, Fault> {
    Ok(session.seconds()?.saturating_sub_unsigned(TIME_TO_COMMIT.as_secs()))
}

pub(super) fn select_all(session: &dyn Session) -> Result<Vec<StoredPlan>, Fault> {
    let rows =
        session.query("SELECT record, hash, id, made, state FROM plans ORDER BY rowid", &[])?;
    visible_plans(session, &rows)
}

pub(super) fn select_committing(session: &dyn Session) -> Result<Vec<StoredPlan>, Fault> {
    let query = "SELECT record, hash, id, made, state FROM plans WHERE state = 'committing'";
    visible_plans(session, &session.query(query, &[])?)
}

pub(super) fn select_one(session: &dyn Session, id: &PlanId) -> Result<Option<StoredPlan>, Fault> {
    // An agent can ask for any id, and PostgreSQL's texts cannot hold this character.
    if id.as_str().contains('\0') {
        return Ok(None);
    }
    let query = "SELECT record, hash, id, made, state FROM plans WHERE id = ?1";
    Ok(visible_plans(session, &session.query(query, values![id.as_str()])?)?.pop())
}

/// These plans in this order, read by two statements however many they are.
pub(super) fn select_many(session: &dyn Session, ids: &[PlanId]) -> Result<Vec<StoredPlan>, Fault> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let places = Vec::from_iter((1..=ids.len()).map(|place| format!("?{place}"))).join(", ");
    let values: Vec<_> = ids.iter().map(|id| Value::from(id.as_str())).collect();
    let query = format!("SELECT record, hash, id, made, state FROM plans WHERE id IN ({places})");
    let rows = session.query(&query, &values)?;
    let query = format!(
        "SELECT record, hash, plan FROM plan_parts WHERE plan IN ({places}) AND kind = '{}' ORDER BY rowid",
        PartKind::Progress.name()
    );
    let parts = session.query(&query, &values)?;

    let mut plans = visible_plans_with(session, &rows, |id| {
        let mut happenings = Vec::new();
        for part in &parts {
            if part.text(2)? == id.as_str() {
                happenings.push(records::decode_progress(checked_record(part, "a plan")?)?);
            }
        }
        Ok(happenings)
    })?;
    plans.sort_by_key(|plan| ids.iter().position(|id| *id == plan.id));
    Ok(plans)
}

fn visible_plans(session: &dyn Session, rows: &[Row]) -> Result<Vec<StoredPlan>, Fault> {
    visible_plans_with(session, rows, |id| {
        select_parts(session, id, PartKind::Progress, records::decode_progress)
    })
}

fn visible_plans_with(
    session: &dyn Session,
    rows: &[Row],
    progress_of: impl Fn(&PlanId) -> Result<Vec<Progress>, Fault>,
) -> Result<Vec<StoredPlan>, Fault> {
    let last_expired = last_expired(session)?;
    let mut plans = Vec::new();
    for row in rows {
        plans.extend(visible_plan(row, last_expired, &progress_of)?);
    }
    Ok(plans)
}

fn visible_plan(
    row: &Row,
    last_expired: i64,
    progress_of: impl Fn(&PlanId) -> Result<Vec<Progress>, Fault>,
) -> Result<Option<StoredPlan>, Fault> {
    let damaged = |what: &str| Fault::Damaged(format!("a plan has an unknown {what}"));
    let made = u32::try_from(row.integer(3)?).map_err(|_| damaged("time"))?;
    let state = match StateRecord::from_name(row.text(4)?).ok_or_else(|| damaged("state"))? {
        StateRecord::Draft => return Ok(None),
        StateRecord::Pending if i64::from(made) > last_expired => PlanState::Pending,
        StateRecord::Pending | StateRecord::Expired => PlanState::Expired,
        StateRecord::Stale => PlanState::Stale,
        StateRecord::Rejected => PlanState::Rejected,
        StateRecord::Committing => PlanState::Committing,
        StateRecord::Failed => PlanState::Failed,
        StateRecord::Committed => PlanState::Committed,
        StateRecord::Applied => PlanState::Applied,
        StateRecord::Undone => PlanState::Undone,
    };

    let id = PlanId::from(row.text(2)?);
    let mut progress = PlanProgress::default();
    for happening in progress_of(&id)? {
        happening.add_to(&mut progress);
    }
    // An undo that was taken back has left its name here.
    if state != PlanState::Undone {
        progress.undone_by = None;
    }
    Ok(Some(StoredPlan {
        id,
        progress,
        made: SystemTime::UNIX_EPOCH + Duration::from_secs(made.into()),
        state,
        heading: records::decode_heading(checked_record(row, "a plan")?)?,
    }))
}
