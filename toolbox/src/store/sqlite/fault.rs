//! What went wrong inside a store, before it is said which store.

use std::io;
use std::path::Path;

use rusqlite::ErrorCode;
use rusqlite::types::FromSqlError;

use crate::model::Error;
use crate::store::records::RecordError;

#[derive(Debug)]
pub(super) enum Fault {
    Damaged(String),
    Newer { found: u32, known: u32 },
    System(io::Error),
    PlanNotPending,
    Cancelled,
}

impl Fault {
    pub(super) fn at(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Damaged(cause) => Error::DamagedStore { path, cause },
            Self::Newer { found, known } => Error::NewerStore { path, found, known },
            Self::PlanNotPending => Error::PlanNotPending,
            Self::Cancelled => Error::Cancelled,
            Self::System(cause) => Error::System { action: "use the store", path, cause },
        }
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::System(cause)
    }
}

impl From<RecordError> for Fault {
    fn from(cause: RecordError) -> Self {
        match cause {
            // What could not be encoded never reached the file.
            RecordError::Encode(cause) => Self::System(io::Error::other(cause)),
            RecordError::Json(_) | RecordError::Decode(_) | RecordError::UnknownKind(_) => {
                Self::Damaged(cause.to_string())
            }
        }
    }
}

impl From<FromSqlError> for Fault {
    fn from(cause: FromSqlError) -> Self {
        Self::Damaged(cause.to_string())
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            // The statements are fixed, so a missing table or a value of another type is damage.
            None
            | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                Self::Damaged(cause.to_string())
            }
            Some(_) => Self::System(io::Error::other(cause)),
        }
    }
}
