//! A test's answers to a server's statements.

use std::cell::RefCell;

use super::encode;
use super::link::{self, Fault};
use super::syntax::Sql;
use crate::gate::database::engine::{Executed, Request};
use crate::value::{Map, Value};

#[derive(Default)]
pub(crate) struct MockDatabase {
    /// Each with the text that a statement must hold, in the order in which they were given.
    answers: Vec<(String, MockAnswer)>,
    /// Each as the program wrote it, with its values.
    received: RefCell<Vec<(String, Vec<Value>)>>,
}

pub(crate) struct MockAnswer {
    pub(crate) rows: Vec<Map>,
    pub(crate) rows_affected: usize,
}

impl MockDatabase {
    pub(crate) fn answer(&mut self, fragment: &str, answer: MockAnswer) {
        self.answers.retain(|(earlier, _)| earlier != fragment);
        self.answers.push((fragment.to_owned(), answer));
    }

    pub(crate) fn received(&self) -> Vec<(String, Vec<Value>)> {
        self.received.borrow().clone()
    }

    pub(super) fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub(super) fn record(&self, request: Request) {
        let each_run =
            request.batch.iter().map(|values| (request.text.to_owned(), values.to_vec()));
        self.received.borrow_mut().extend(each_run);
    }

    /// The answer with the longest fragment that the statement holds, and the latest of several such.
    pub(super) fn run(&self, request: Request) -> Option<Executed> {
        let matching = self.answers.iter().filter(|(fragment, _)| request.text.contains(fragment));
        let (_, answer) = matching.max_by_key(|(fragment, _)| fragment.len())?;
        let rows_affected = answer.rows_affected.saturating_mul(request.batch.len());
        Some(Executed { rows_affected, last_id: 0, rows: answer.rows.clone() })
    }
}

/// Refuses the parameters that no server would be sent.
pub(super) fn check_parameters(sql: &Sql, request: Request) -> Result<(), Fault> {
    for values in request.batch {
        link::check_count(values, sql.parameter_count)?;
        for (position, value) in values.iter().enumerate() {
            encode::check(value).map_err(|why| link::refused_at(position, &why))?;
        }
    }
    Ok(())
}
