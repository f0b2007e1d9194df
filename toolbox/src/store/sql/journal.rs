//! The table `journal`, which has one row while a call's writes are being made.
//!
//! Its paths are whole, since half-made writes must be finished in the folder where they began.

use super::{Fault, Session, checked_record, checksum};
use crate::model::{Revision, Subject};
use crate::store::records;

pub(super) fn insert(
    transaction: &dyn Session,
    subject: &Subject,
    revision: &Revision,
) -> Result<(), Fault> {
    let record = records::encode_journal(subject, revision)?;
    transaction
        .execute("INSERT INTO journal VALUES (?1, ?2)", values![&*record, &*checksum(&record)])?;
    Ok(())
}

pub(super) fn exists(session: &dyn Session) -> Result<bool, Fault> {
    session.exists("SELECT 1 FROM journal", &[])
}

pub(super) fn select(session: &dyn Session) -> Result<Option<(Subject, Revision)>, Fault> {
    let Some(row) = session.query_one("SELECT record, hash FROM journal", &[])? else {
        return Ok(None);
    };
    Ok(Some(records::decode_journal(checked_record(&row, "the journal")?)?))
}

pub(super) fn delete(transaction: &dyn Session) -> Result<(), Fault> {
    transaction.execute("DELETE FROM journal", &[])?;
    Ok(())
}
