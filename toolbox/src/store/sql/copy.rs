//! Copying one store into another, which may be of another kind.
//!
//! Invariant: the copy is one transaction, made while nobody can write to the original.

use std::io;
use std::path::Path;

use super::{Durability, Fault, Row, Session, Tables, Value, checked_record, chunks, plans};
use crate::model::{Error, Patience, PlanId, Result};
use crate::store::records::{self, PartKind};

/// A table, its columns, and the number by which its rows are read a page at a time.
struct Table {
    name: &'static str,
    columns: &'static str,
    paging: Paging,
}

enum Paging {
    /// Its rows are small, and the oldest are forgotten.
    Whole,
    /// This many at a time, in the order of this column.
    By(&'static str, i64),
}

const TABLES: [Table; 13] = [
    Table { name: "approval", columns: "record, hash", paging: Paging::Whole },
    Table { name: "sources", columns: "source, hash, path", paging: Paging::Whole },
    Table { name: "statements", columns: "id, serial", paging: Paging::Whole },
    Table { name: "revoked_serials", columns: "serial", paging: Paging::Whole },
    Table { name: "call_ids", columns: "hash, seen", paging: Paging::Whole },
    Table {
        name: "counted_calls",
        columns: "counter, number, time, expires",
        paging: Paging::Whole,
    },
    Table { name: "holdings", columns: "conversation, what, tool, time", paging: Paging::Whole },
    Table { name: "journal", columns: "record, hash", paging: Paging::Whole },
    Table { name: "readiness", columns: "summary", paging: Paging::Whole },
    Table {
        name: "audit",
        columns: "seq, entry, hash, call_seq, head_seq, caller, tool, user_id",
        paging: Paging::By("seq", 100),
    },
    Table { name: "chunks", columns: "hash, used, bytes", paging: Paging::By("rowid", 8) },
    Table {
        name: "notices",
        columns: "id, body, made, due, failures",
        paging: Paging::By("rowid", 100),
    },
    Table {
        name: "plans",
        columns: "record, hash, id, made, state, request, change, caller, tool, user_id",
        paging: Paging::By("rowid", 100),
    },
];

/// Fewer than either database allows values for in one statement.
const ROWS_TO_AN_INSERT: usize = 100;

impl Tables {
    pub(in crate::store) fn copy_into(&self, target: &Self) -> Result<()> {
        let not_empty = || Error::StoreNotEmpty(target.database.location().to_owned());
        // The same store under two names would wait for itself, so that is ruled out before any lock is taken.
        if !target.read(is_empty)? {
            return Err(not_empty());
        }
        if self.read(is_empty)? {
            return Ok(());
        }

        let patience = Patience::default();
        self.write(&patience, Durability::Kill, |original| {
            Ok(target.write(&patience, Durability::PowerCut, |copy| {
                if !is_empty(copy)? {
                    return Ok(Err(not_empty()));
                }
                for table in &TABLES {
                    table.copy(original, copy)?;
                }
                copy_plan_parts(original, copy, &self.toolbox)?;
                Ok(Ok(()))
            }))
        })??
    }
}

/// Whatever is kept for good has an entry in the log.
fn is_empty(session: &dyn Session) -> Result<bool, Fault> {
    Ok(!session.exists("SELECT 1 FROM audit LIMIT 1", &[])?)
}

impl Table {
    fn copy(&self, original: &dyn Session, copy: &dyn Session) -> Result<(), Fault> {
        let Self { name, columns, .. } = self;
        // A server that was started on the empty store may have left a notice.
        copy.execute(&format!("DELETE FROM {name}"), &[])?;
        let Paging::By(key, rows) = self.paging else {
            return self
                .insert(copy, original.query(&format!("SELECT {columns} FROM {name}"), &[])?);
        };

        let query =
            format!("SELECT {columns}, {key} FROM {name} WHERE {key} > ?1 ORDER BY {key} LIMIT ?2");
        let mut last_key = i64::MIN;
        loop {
            let mut page = original.query(&query, values![last_key, rows])?;
            if page.is_empty() {
                return Ok(());
            }
            for row in &mut page {
                last_key = Row(Vec::from_iter(row.0.pop())).integer(0)?;
            }
            self.insert(copy, page)?;
        }
    }

    fn insert(&self, copy: &dyn Session, rows: Vec<Row>) -> Result<(), Fault> {
        for rows in rows.chunks(ROWS_TO_AN_INSERT) {
            let mut values: Vec<Value> = Vec::new();
            let mut tuples = Vec::new();
            for row in rows {
                let places =
                    (values.len() + 1..).take(row.0.len()).map(|place| format!("?{place}"));
                tuples.push(format!("({})", places.collect::<Vec<_>>().join(", ")));
                values.extend(row.0.iter().cloned());
            }
            let insert = format!(
                "INSERT INTO {} ({}) VALUES {}",
                self.name,
                self.columns,
                tuples.join(", ")
            );
            copy.execute(&insert, &values)?;
        }
        Ok(())
    }
}

/// Those with files are written anew, since 0.1.0 stored whole paths and a copy of each file in each plan.
fn copy_plan_parts(
    original: &dyn Session,
    copy: &dyn Session,
    toolbox: &Path,
) -> Result<(), Fault> {
    let query = "SELECT record, hash, plan, kind, rowid FROM plan_parts WHERE rowid > ?1 ORDER BY rowid LIMIT 1";
    let mut last_key = i64::MIN;
    while let Some(row) = original.query_one(query, values![last_key])? {
        last_key = row.integer(4)?;
        let id = PlanId::from(row.text(2)?);
        let record = checked_record(&row, "a plan")?;
        match PartKind::from_name(row.text(3)?) {
            Some(PartKind::Proposal) => {
                let proposal = records::decode_proposal(record, toolbox, |hash| {
                    chunks::select(original, hash)
                })?;
                plans::insert_proposal(copy, &id, &proposal, toolbox)?;
            }
            Some(PartKind::Revision) => {
                plans::insert_revision(
                    copy,
                    &id,
                    &records::decode_revision(record, toolbox)?,
                    toolbox,
                )?;
            }
            Some(PartKind::PathContainingSecret) => {
                let record =
                    records::encode_path(&records::decode_path(record, toolbox)?, toolbox)?;
                plans::insert_part(copy, &id, PartKind::PathContainingSecret, &record)?;
            }
            Some(kind @ PartKind::Progress) => plans::insert_part(copy, &id, kind, record)?,
            None => return Err(io::Error::other("a plan has a part of an unknown kind").into()),
        }
    }
    Ok(())
}
