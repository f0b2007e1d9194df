//! The tables `approval` and `sources`. The sources are kept apart, so a call does not read them.

use std::sync::{Arc, Mutex};

use super::{Fault, Session, checked_record, checksum};
use crate::model::{Approval, Sources, lock};
use crate::store::records;

/// The approval that was read last, with its record's hash. Every call asks for the approval, and
/// decoding one of many tools would cost more than the rest of that call.
#[derive(Default)]
pub(super) struct LastApproval(Mutex<Option<(Arc<Approval>, String)>>);

pub(super) fn select(
    session: &dyn Session,
    last: &LastApproval,
) -> Result<Option<Arc<Approval>>, Fault> {
    let known = lock(&last.0).clone();
    let known_hash = known.as_ref().map_or("", |(_, hash)| hash);
    let query = "SELECT CASE WHEN hash <> ?1 THEN record END, hash FROM approval";
    let Some(row) = session.query_one(query, values![known_hash])? else { return Ok(None) };
    if let Some((approval, _)) = known
        && row.is_null(0)
    {
        return Ok(Some(approval));
    }

    let approval = Arc::new(records::decode_approval(checked_record(&row, "the approval")?)?);
    *lock(&last.0) = Some((Arc::clone(&approval), row.text(1)?.to_owned()));
    Ok(Some(approval))
}

pub(super) fn select_sources(session: &dyn Session) -> Result<Sources, Fault> {
    let mut sources = Sources::new();
    for row in session.query("SELECT source, hash, path FROM sources", &[])? {
        let source = checked_record(&row, "an approved source")?;
        sources.insert(row.text(2)?.to_owned(), source.to_vec());
    }
    Ok(sources)
}

pub(super) fn insert(
    transaction: &dyn Session,
    approval: &Approval,
    sources: &[(&str, &[u8])],
) -> Result<(), Fault> {
    let record = records::encode_approval(approval)?;
    transaction
        .execute("INSERT INTO approval VALUES (?1, ?2)", values![&*record, &*checksum(&record)])?;
    for &(path, source) in sources {
        let insert = "INSERT INTO sources VALUES (?1, ?2, ?3)";
        transaction.execute(insert, values![source, &*checksum(source), path])?;
    }
    Ok(())
}

/// Tells whether there was an approval.
pub(super) fn delete(transaction: &dyn Session) -> Result<bool, Fault> {
    transaction.execute("DELETE FROM sources", &[])?;
    Ok(transaction.execute("DELETE FROM approval", &[])? > 0)
}
