//! What went wrong inside a store, before it is said which store.

use std::io;
use std::path::Path;

use crate::model::Error;
use crate::store::records::RecordError;

#[derive(Debug)]
pub(in crate::store) enum Fault {
    Damaged(String),
    Newer { found: u32, known: u32 },
    System(io::Error),
    Unreachable(String),
    PlanNotPending,
    Cancelled,
}

impl Fault {
    pub(in crate::store) fn at(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Damaged(cause) => Error::DamagedStore { path, cause },
            Self::Newer { found, known } => Error::NewerStore { path, found, known },
            Self::PlanNotPending => Error::PlanNotPending,
            Self::Cancelled => Error::Cancelled,
            Self::Unreachable(cause) => Error::StoreUnreachable { path, cause },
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
