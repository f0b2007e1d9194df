//! Plans: changes that wait for a person, and changes that were made and can be undone.
//!
//! Invariant: a plan's state only moves forward, and in the transaction that records why.

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use rusqlite::{Row, Transaction, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Event, Fault, Lock, Store, Subject, audit, packed, unpacked};
use crate::PlannedCall;
use crate::error::Result;
use crate::files::revision::Revision;
use crate::plan::Proposal;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long a plan waits for its commit.
const TIME_TO_COMMIT: Duration = DAY;

/// How long a plan is kept at all, since it holds copies of files.
const TIME_TO_FORGET: Duration = DAY.saturating_mul(30);

/// Where a plan stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanState {
    /// It waits for a person.
    Pending,
    /// It waited for too long.
    Expired,
    /// A person said yes to it.
    Committed,
    /// Its writes needed no person.
    Applied,
    /// Its files were restored.
    Undone,
}

impl PlanState {
    /// The word for it, as in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Expired => "expired",
            Self::Committed => "committed",
            Self::Applied => "applied",
            Self::Undone => "undone",
        }
    }
}

/// What is fixed when a plan is made, and small enough to list.
#[derive(Serialize, Deserialize)]
pub(crate) struct Heading {
    pub(crate) subject: Subject,
    pub(crate) call: PlannedCall,
    /// The files of its proposal, or of its first writes.
    pub(crate) paths: Vec<String>,
}

pub(crate) struct StoredPlan {
    pub(crate) id: String,
    pub(crate) made: SystemTime,
    pub(crate) state: PlanState,
    pub(crate) heading: Heading,
}

impl Store {
    /// Keeps a plan, and forgets those that are too old. With no proposal it is a draft, which is
    /// hidden until its first writes are made.
    pub(crate) fn add_plan(
        &self,
        id: &str,
        heading: &Heading,
        proposal: Option<&Proposal>,
    ) -> Result<()> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
        let oldest = [now - TIME_TO_FORGET.as_secs().cast_signed()];
        self.write(|transaction| {
            let old_parts =
                "DELETE FROM plan_parts WHERE plan IN (SELECT id FROM plans WHERE made < ?)";
            transaction.execute(old_parts, oldest)?;
            transaction.execute("DELETE FROM plans WHERE made < ?", oldest)?;
            let (record, hash) = packed(heading)?;
            let state = if proposal.is_some() { "pending" } else { "draft" };
            let row = params![record, hash, id, now, state];
            transaction.execute("INSERT INTO plans VALUES (?, ?, ?, ?, ?)", row)?;
            proposal.map_or(Ok(()), |proposal| add_part(transaction, id, "proposal", proposal))
        })
    }

    /// Oldest first.
    pub(crate) fn plans(&self) -> Result<Vec<StoredPlan>> {
        self.read(|connection| {
            let select = "SELECT * FROM plans WHERE state != 'draft' ORDER BY rowid";
            connection.prepare(select)?.query_and_then([], stored)?.collect()
        })
    }

    pub(crate) fn plan(&self, id: &str) -> Result<Option<StoredPlan>> {
        self.read(|connection| {
            let select = "SELECT * FROM plans WHERE state != 'draft' AND id = ?";
            connection.prepare(select)?.query_and_then([id], stored)?.next().transpose()
        })
    }

    /// What a plan asked for, unless it needed no person.
    pub(crate) fn proposal(&self, id: &str) -> Result<Option<Proposal>> {
        Ok(self.parts(id, "proposal")?.pop())
    }

    /// The writes that were made under a plan, in order.
    pub(crate) fn revisions(&self, id: &str) -> Result<Vec<Revision>> {
        self.parts(id, "revision")
    }

    /// Notes the paths of a plan that hold a secret's value, and so must stay out of the log.
    pub(crate) fn add_telling_paths(&self, id: &str, paths: &BTreeSet<String>) -> Result<()> {
        paths.iter().try_for_each(|path| self.write(|it| add_part(it, id, "telling_path", path)))
    }

    pub(crate) fn telling_paths(&self, id: &str) -> Result<Vec<String>> {
        self.parts(id, "telling_path")
    }

    fn parts<T: DeserializeOwned>(&self, id: &str, kind: &str) -> Result<Vec<T>> {
        self.read(|connection| {
            let select = "SELECT * FROM plan_parts WHERE plan = ? AND kind = ? ORDER BY rowid";
            let mut select = connection.prepare(select)?;
            select.query_and_then([id, kind], |row| unpacked(row, "a plan"))?.collect()
        })
    }

    /// Uses up the subject's plan before its call runs, so that not even a kill lets it run twice.
    pub(crate) fn commit_call(&self, _: &Lock, subject: &Subject) -> Result<()> {
        self.write(|transaction| {
            let update = "UPDATE plans SET state = 'committed' WHERE id = ?";
            transaction.execute(update, [&subject.plan])?;
            audit::append(transaction, subject, &Event::Commit).map(drop)
        })
    }
}

/// Notes that a revision has been made under a plan.
pub(super) fn settle(transaction: &Transaction, id: &str, made: &Revision) -> Result<(), Fault> {
    if made.is_reversal() {
        transaction.execute("UPDATE plans SET state = 'undone' WHERE id = ?", [id])?;
        return Ok(());
    }
    let update = "UPDATE plans SET state = iif(state = 'draft', 'applied', 'committed')
        WHERE id = ? AND state IN ('draft', 'pending')";
    transaction.execute(update, [id])?;
    add_part(transaction, id, "revision", made)
}

fn add_part(
    transaction: &Transaction,
    id: &str,
    kind: &str,
    part: &impl Serialize,
) -> Result<(), Fault> {
    let (record, hash) = packed(part)?;
    let row = params![record, hash, id, kind];
    transaction.execute("INSERT INTO plan_parts VALUES (?, ?, ?, ?)", row)?;
    Ok(())
}

fn stored(row: &Row) -> Result<StoredPlan, Fault> {
    let made = SystemTime::UNIX_EPOCH + Duration::from_secs(row.get::<_, u32>("made")?.into());
    let is_old = made.elapsed().is_ok_and(|age| age >= TIME_TO_COMMIT);
    let state = match serde_json::from_value(row.get::<_, String>("state")?.into())? {
        PlanState::Pending if is_old => PlanState::Expired,
        state => state,
    };
    Ok(StoredPlan { id: row.get("id")?, made, state, heading: unpacked(row, "a plan")? })
}
