//! A run's first irreversible step in full, so that a person can be shown it and a second run can be
//! held to it.
//!
//! Invariant: a description holds no secret's content and no value of `Authorization` or `Cookie`. A
//! secret stands in it as `secret(NAME)`, and ordinary text that was joined to one is kept.

use serde::{Deserialize, Serialize};

/// What all of a run's random bytes follow from, up to its first step.
pub type Seed = [u8; 32];

/// What a supervisor wants of the run up to its first irreversible step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum FirstStep {
    /// Nothing is recorded, tried or described.
    #[default]
    Undescribed,
    /// The run will be stopped there. Its readings of the clock are recorded, and an SQL write is tried
    /// and rolled back before the supervisor hears of it.
    Preview {
        /// From the system's secure source.
        seed: Seed,
    },
    /// The run goes on unless the step is held as a way out. It is recorded as a preview is, and an SQL
    /// write that is not held is made and not yet committed when the supervisor hears of it.
    Watched {
        /// From the system's secure source.
        seed: Seed,
    },
    /// The run repeats a preview. An SQL write is made and not yet committed when the supervisor hears
    /// of it.
    Commit {
        /// The preview's.
        seed: Seed,
        /// The preview's readings, which are given again in order.
        clock: Vec<f64>,
    },
}

/// What comes with the first [`Step`](super::Step), unless that is [`FirstStep::Undescribed`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepDescription {
    /// All that the step's target does not say.
    pub detail: StepDetail,
    /// In a preview, the readings of the clock so far, in Unix seconds.
    pub clock: Vec<f64>,
}

/// One step, by its kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StepDetail {
    /// A request, as it will be sent.
    Request {
        /// With its query, and with no user, password or fragment.
        url: String,
        /// Those that the program and its body decide, with their names in lower case.
        headers: Vec<(String, String)>,
        /// Empty if it has none.
        #[serde(with = "serde_bytes")]
        body: Vec<u8>,
        /// The names of the secrets in it, sorted. They tell a placeholder from text that looks like one.
        secrets: Vec<String>,
    },
    /// One statement that writes, or those of one transaction.
    Sql {
        /// In order. There is none if the step only makes the database's file.
        statements: Vec<SqlStatement>,
    },
    /// The start of a command.
    Command {
        /// Its arguments.
        arguments: Vec<String>,
        /// Empty for the run's own working directory.
        folder: String,
        /// Its standard input.
        #[serde(with = "serde_bytes")]
        input: Vec<u8>,
        /// The variables that the program sets for it.
        variables: Vec<(String, String)>,
        /// Whether it is also given the host's usual variables.
        inherits_variables: bool,
    },
    /// A `spend`.
    Spend {
        /// The program's own words.
        reason: String,
    },
}

/// A statement that writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SqlStatement {
    /// As the program wrote it.
    pub text: String,
    /// One list of parameters for each time that it runs.
    pub parameters: Vec<Vec<SqlParameter>>,
    /// How many rows it changed when it was tried, unless it could not be tried.
    pub changed_rows: Option<u64>,
}

/// A value that is bound to a statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SqlParameter {
    /// The value as an SQL literal, such as `'rye'`, `7`, `NULL` or `x'00'`, or as `secret(NAME)`.
    pub literal: String,
    /// Where it is among the values that earlier writes of its transaction returned, which are their new
    /// ids and the cells of their `RETURNING` rows, counted from 0. Most often it is not among them.
    pub origins: Vec<u32>,
}
