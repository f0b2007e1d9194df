//! Tried writes, as a supervisor is told of them.
//!
//! Invariant: only what an earlier write returned can be a parameter's origin, never what a query did.

use std::collections::{HashMap, VecDeque};

use data_encoding::HEXLOWER;

use super::engine::{Answer, Request, Tried};
use crate::builtins::encode;
use crate::gate::{SqlParameter, SqlStatement};
use crate::ops::display;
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
    pub(super) fn new(request: Request, tried: &Tried) -> Self {
        Self {
            changed_rows: tried.changed_rows,
            returned: tried.returned.iter().map(literal).collect(),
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

/// A bound value as an SQL literal, or a secret's placeholder. Values that are stored differently
/// have different literals.
fn literal(value: &Value) -> String {
    match value {
        Value::Nothing => "NULL".to_owned(),
        Value::Int(number) => number.to_string(),
        // This form keeps the point of a whole number, and every digit.
        Value::Float(number) => format!("{:?}", number.get()),
        Value::Bytes(bytes) => format!("x'{}'", HEXLOWER.encode(bytes)),
        Value::Secret(secret) => secret.to_string(),
        Value::List(_) | Value::Map(_) | Value::Module(_) => {
            quoted(&encode(value).unwrap_or_default())
        }
        other => quoted(&display(other)),
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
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
        let literal = literal(parameter);
        let origins = match self.positions.get(literal.as_str()) {
            Some(positions) => positions.iter().copied().collect(),
            None => Vec::new(),
        };
        SqlParameter { literal, origins }
    }
}
