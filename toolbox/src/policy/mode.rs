//! When a person is asked.
//!
//! Invariant: a mode permits nothing. It is consulted only for a change that the grants allow.

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::Capability;

/// How much one call may do with no person there, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Every change is refused.
    Strict,
    /// Every change waits for a person, as in a preview.
    #[default]
    Ask,
    /// File writes are made, and an irreversible step waits for a person.
    Yolo,
    /// That of a tool in its caller's `unattended` list, and of the system user.
    #[serde(skip_deserializing)]
    Unattended,
}

/// What becomes of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Treatment {
    Apply,
    Pend,
    Refuse,
}

impl Mode {
    /// Whether a change that needs this capability waits for a person.
    pub(crate) fn holds_back(self, capability: Capability) -> bool {
        use Capability::{Db, Exec, File, FileWrite, Net, Spend};
        match capability {
            File | FileWrite => self.file_writes() == Treatment::Pend,
            Net | Db | Exec | Spend => self.irreversible_steps() == Treatment::Pend,
            _ => false,
        }
    }

    pub(crate) fn file_writes(self) -> Treatment {
        match self {
            Self::Strict => Treatment::Refuse,
            Self::Ask => Treatment::Pend,
            Self::Yolo | Self::Unattended => Treatment::Apply,
        }
    }

    /// `yolo` rests on being able to undo, so it does not reach these.
    pub(crate) fn irreversible_steps(self) -> Treatment {
        match self {
            Self::Strict => Treatment::Refuse,
            Self::Ask | Self::Yolo => Treatment::Pend,
            Self::Unattended => Treatment::Apply,
        }
    }
}
