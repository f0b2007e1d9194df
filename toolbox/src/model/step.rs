//! An irreversible step in full: as a person is shown it, and as its commit is held to it.

use serde::{Serialize, Serializer};
use synsema_runtime::internal::Seed;

use super::HexDigest;

/// One piece of a step, such as a request's header or a statement's value. It is not escaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StepPart {
    /// What it is.
    pub kind: StepPartKind,
    /// The piece as a person reads it, with secrets as placeholders.
    pub text: String,
    /// The hash of its bytes, if `text` lays them out anew.
    #[serde(skip)]
    pub(crate) exact: Option<HexDigest>,
    /// For a value that its own transaction returned, where it did.
    #[serde(skip)]
    pub(crate) origins: Vec<u32>,
}

impl StepPart {
    pub(crate) fn new(kind: StepPartKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), exact: None, origins: Vec::new() }
    }

    /// Whether a person who was shown one has confirmed the other. Only a value that the transaction
    /// returned itself, in the same place, may differ: a new id is another each time.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        let is_equal = self.text == other.text && self.exact == other.exact;
        let shares_origin = self.origins.iter().any(|origin| other.origins.contains(origin));
        self.kind == other.kind && (is_equal || shares_origin)
    }
}

/// The kinds of [`StepPart`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepPartKind {
    /// A request's method and URL.
    Request,
    /// One of its headers.
    Header,
    /// Its body.
    Body,
    /// The name of a secret that it carries.
    Secret,
    /// The database that is written.
    Database,
    /// A statement that writes.
    Sql,
    /// A value that is bound to it.
    Value,
    /// How many rows it changes.
    Rows,
    /// The program that is started.
    Command,
    /// One of its arguments.
    Argument,
    /// The folder that it starts in.
    Folder,
    /// Its standard input.
    Input,
    /// A variable that it is given.
    Variable,
    /// What is spent.
    Amount,
    /// Why it is spent.
    Reason,
}

impl StepPartKind {
    pub(crate) const ALL: [Self; 15] = [
        Self::Request,
        Self::Header,
        Self::Body,
        Self::Secret,
        Self::Database,
        Self::Sql,
        Self::Value,
        Self::Rows,
        Self::Command,
        Self::Argument,
        Self::Folder,
        Self::Input,
        Self::Variable,
        Self::Amount,
        Self::Reason,
    ];

    /// The word for it in a preview and in JSON. Plans store it, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Header => "header",
            Self::Body => "body",
            Self::Secret => "secret",
            Self::Database => "database",
            Self::Sql => "sql",
            Self::Value => "value",
            Self::Rows => "rows",
            Self::Command => "command",
            Self::Argument => "argument",
            Self::Folder => "folder",
            Self::Input => "input",
            Self::Variable => "variable",
            Self::Amount => "amount",
            Self::Reason => "reason",
        }
    }
}

impl Serialize for StepPartKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// What a call drew before its first step, so that its commit can draw the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Replay {
    pub(crate) seed: Seed,
    /// Each reading, in Unix seconds.
    pub(crate) clock: Vec<f64>,
}
