//! What the tables need of a database.
//!
//! Invariant: a statement is a fixed text, and its values travel apart from it, as `?1`, `?2` and so on.

use std::borrow::Cow;
use std::path::Path;
use std::time::SystemTime;

use super::Fault;

/// The values of a statement.
macro_rules! values {
    ($($value:expr),*) => { &[$($crate::store::sql::Value::from($value)),*] };
}

/// Somewhere to run statements.
pub(in crate::store) trait Session {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault>;

    /// Gives how many rows changed.
    fn execute(&self, statement: &str, values: &[Value]) -> Result<usize, Fault>;

    /// The time that all users of the store go by.
    fn now(&self) -> Result<SystemTime, Fault>;

    fn query_one(&self, statement: &str, values: &[Value]) -> Result<Option<Row>, Fault> {
        Ok(self.query(statement, values)?.pop())
    }

    fn exists(&self, statement: &str, values: &[Value]) -> Result<bool, Fault> {
        Ok(!self.query(statement, values)?.is_empty())
    }

    /// The first column of the one row, unless there is none or it is NULL.
    fn query_integer(&self, statement: &str, values: &[Value]) -> Result<Option<i64>, Fault> {
        match self.query_one(statement, values)? {
            Some(row) if !row.is_null(0) => row.integer(0).map(Some),
            _ => Ok(None),
        }
    }

    /// [`Self::now`], in milliseconds since 1970.
    fn milliseconds(&self) -> Result<i64, Fault> {
        let since_epoch = self.now()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Ok(since_epoch.as_millis().try_into().unwrap_or(i64::MAX))
    }

    fn seconds(&self) -> Result<i64, Fault> {
        Ok(self.milliseconds()? / 1000)
    }
}

/// As a session it only reads, and never waits for a writer.
pub(in crate::store) trait Database: Session + Send + Sync {
    /// Where it is, for messages. It holds no password.
    fn location(&self) -> &Path;

    /// Takes the store's one write lock. There is no transaction if another process keeps that for longer
    /// than a moment.
    fn try_to_begin(
        &self,
        durability: Durability,
    ) -> Result<Option<Box<dyn Transaction + '_>>, Fault>;
}

/// Dropping it rolls it back.
pub(in crate::store) trait Transaction: Session {
    fn commit(self: Box<Self>) -> Result<(), Fault>;
}

/// What a commit must survive, at the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::store) enum Durability {
    Kill,
    PowerCut,
}

/// A text is bytes, because an edit of the store may have left anything in it.
#[derive(Clone)]
pub(in crate::store) enum Value<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, [u8]>),
    Blob(Cow<'a, [u8]>),
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<Option<i64>> for Value<'_> {
    fn from(number: Option<i64>) -> Self {
        number.map_or(Self::Null, Self::Integer)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.as_bytes().into())
    }
}

impl<'a> From<Option<&'a str>> for Value<'a> {
    fn from(text: Option<&'a str>) -> Self {
        text.map_or(Self::Null, Self::from)
    }
}

impl<'a> From<&'a [u8]> for Value<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Blob(bytes.into())
    }
}

pub(in crate::store) struct Row(pub(in crate::store) Vec<Value<'static>>);

/// The statements are fixed, so a value of another type is damage.
impl Row {
    pub(super) fn is_null(&self, column: usize) -> bool {
        matches!(self.0.get(column), Some(Value::Null))
    }

    pub(in crate::store) fn integer(&self, column: usize) -> Result<i64, Fault> {
        match self.0.get(column) {
            Some(Value::Integer(number)) => Ok(*number),
            _ => Err(Fault::Damaged("a number has been replaced".to_owned())),
        }
    }

    pub(super) fn text(&self, column: usize) -> Result<&str, Fault> {
        match self.0.get(column) {
            Some(Value::Text(bytes)) if let Ok(text) = str::from_utf8(bytes) => Ok(text),
            _ => Err(Fault::Damaged("a text has been replaced".to_owned())),
        }
    }

    pub(super) fn blob(&self, column: usize) -> Result<&[u8], Fault> {
        match self.0.get(column) {
            Some(Value::Blob(bytes)) => Ok(bytes),
            _ => Err(Fault::Damaged("a record has been replaced".to_owned())),
        }
    }

    /// A value that an edit has turned into a number reads as empty.
    pub(super) fn bytes_or_empty(&self, column: usize) -> &[u8] {
        match self.0.get(column) {
            Some(Value::Text(bytes) | Value::Blob(bytes)) => bytes,
            _ => &[],
        }
    }
}
