//! Tried writes, as a supervisor is told of them.
//!
//! Invariant: only what an earlier write returned can be a parameter's origin, never what a query did.

use std::collections::{HashMap, VecDeque};

use super::authorizer::Kind;
use super::statement::{Answer, Executed, Request};
use super::values;
use crate::gate::{SqlParameter, SqlStatement};
use crate::value::Value;

/// How many of a value's latest origins are kept. With no limit, many writes that return and bind
/// one value would take quadratic room. An origin that is left out can only make a plan stale.
const MAX_ORIGINS: usize = 16;

/// A statement of the first step, with all that is needed to describe it or to make it again.
pub(super) struct TriedWrite {
    pub(super) text: String,
    pub(super) batch: Vec<Vec<Value>>,
    pub(super) answer: Answer,
    changed_rows: Option<u64>,
    /// The new id or the cells that the program was given, as literals.
    returned: Vec<String>,
}

impl TriedWrite {
    pub(super) fn new(request: Request, kind: Kind, executed: &Executed) -> Self {
        // A pragma changes no rows that SQLite counts, and what it gives is a query's answer.
        if !kind.can_be_counted() {
            return Self::uncounted(request);
        }
        Self {
            changed_rows: Some(executed.rows_affected as u64),
            returned: returned_literals(request.answer, kind, executed),
            ..Self::uncounted(request)
        }
    }

    pub(super) fn uncounted(request: Request) -> Self {
        Self {
            text: request.text.to_owned(),
            batch: request.batch.iter().map(|parameters| parameters.to_vec()).collect(),
            answer: request.answer,
            changed_rows: None,
            returned: Vec::new(),
        }
    }

    pub(super) fn has_same_outcome(&self, other: &Self) -> bool {
        self.changed_rows == other.changed_rows && self.returned == other.returned
    }
}

fn returned_literals(answer: Answer, kind: Kind, executed: &Executed) -> Vec<String> {
    match answer {
        Answer::Rows => {
            let cells = executed.rows.iter().flat_map(|row| row.values());
            cells.map(values::literal).collect()
        }
        // After a statement that inserted nothing, the id is still that of an earlier one.
        Answer::CountAndId if kind == Kind::Insert && executed.rows_affected > 0 => {
            vec![values::literal(&executed.last_id.into())]
        }
        Answer::CountAndId | Answer::Count => Vec::new(),
    }
}

/// Describes the writes of one transaction.
pub(super) fn statements(writes: &[TriedWrite]) -> Vec<SqlStatement> {
    let mut origins = Origins::default();
    let mut statements = Vec::new();
    for write in writes {
        let describe = |values: &Vec<Value>| values.iter().map(|it| origins.describe(it)).collect();
        statements.push(SqlStatement {
            text: write.text.clone(),
            parameters: write.batch.iter().map(describe).collect(),
            changed_rows: write.changed_rows,
        });
        for literal in &write.returned {
            origins.add(literal);
        }
    }
    statements
}

/// Where each literal is among the values that have been returned so far.
#[derive(Default)]
struct Origins<'a> {
    positions: HashMap<&'a str, VecDeque<u32>>,
    next_position: u32,
}

impl<'a> Origins<'a> {
    fn add(&mut self, literal: &'a str) {
        let positions = self.positions.entry(literal).or_default();
        if positions.len() == MAX_ORIGINS {
            positions.pop_front();
        }
        positions.push_back(self.next_position);
        self.next_position += 1;
    }

    fn describe(&self, parameter: &Value) -> SqlParameter {
        let literal = values::literal(parameter);
        let origins = match self.positions.get(literal.as_str()) {
            Some(positions) => positions.iter().copied().collect(),
            None => Vec::new(),
        };
        SqlParameter { literal, origins }
    }
}
