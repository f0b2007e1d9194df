//! What a statement may ask of SQLite.
//!
//! Invariant: the verdict rests on what SQLite's own parser reports, never on the text, and what it
//! reports in a form that is not known here is refused.

use rusqlite::hooks::{AuthAction, Authorization};

pub(super) const MEMORY: &str = ":memory:";

const DIRECTORY_PRAGMAS: [&str; 2] = ["temp_store_directory", "data_store_directory"];
/// These would move work to files or threads that no budget sees, or bind the whole process.
const FIXED_PRAGMAS: [&str; 4] = ["temp_store", "threads", "hard_heap_limit", "soft_heap_limit"];

/// Whose SQL is being compiled.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// The runtime's own.
    #[default]
    Trusted,
    /// The program's, only to count its statements. Many pragmas act as they are compiled, so those
    /// that set something are skipped.
    Counting,
    /// The program's.
    Compiling,
    /// SQLite's, on behalf of a statement that is running, as `VACUUM` needs.
    Running,
}

/// A kind of statement, as far as the first thing that it asks for tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Pragma,
    /// `PRAGMA optimize`, which may write although SQLite calls it read-only.
    Optimize,
    Attach,
    Alter,
    Insert,
    /// A write that asks for nothing: `VACUUM`, or one that finds nothing to do as it is compiled.
    Unreported,
    Other,
}

impl Kind {
    /// Whether it is a query, or a change of the kind that has rows only with `RETURNING`.
    pub(super) fn is_ordinary(self) -> bool {
        matches!(self, Self::Insert | Self::Other)
    }

    /// Whether it does the same inside a transaction as outside, so that a trial tells its count.
    pub(super) fn can_be_counted(self) -> bool {
        match self {
            Self::Alter | Self::Insert | Self::Other => true,
            Self::Pragma | Self::Optimize | Self::Attach | Self::Unreported => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Authorizer {
    pub(super) phase: Phase,
    pub(super) kind: Option<Kind>,
    /// Why it last said no, since SQLite says only "not authorized".
    pub(super) refusal: Option<&'static str>,
}

impl Authorizer {
    pub(super) fn judge(&mut self, action: AuthAction) -> Authorization {
        if self.phase == Phase::Trusted {
            return Authorization::Allow;
        }
        // SQLite asks many times for one statement, and the first question tells its kind.
        self.kind.get_or_insert_with(|| kind(action));
        if let Some(refusal) = self.refusal_of(action) {
            self.refusal = Some(refusal);
            return Authorization::Deny;
        }
        // `Ignore` makes a pragma that sets something do nothing, and gives no error.
        if let AuthAction::Pragma { pragma_name, pragma_value: Some(_) } = action
            && (self.phase == Phase::Counting || is_among(pragma_name, &FIXED_PRAGMAS))
        {
            return Authorization::Ignore;
        }
        Authorization::Allow
    }

    fn refusal_of(&self, action: AuthAction) -> Option<&'static str> {
        use AuthAction::{Attach, Function, Pragma, Savepoint, Transaction, Unknown};
        let is_running = self.phase == Phase::Running;
        match action {
            // The gate counts the levels of a transaction, so a program's SQL must not change them.
            Transaction { .. } | Savepoint { .. } if !is_running => {
                Some("a transaction cannot be started or ended in SQL; use sql_transaction")
            }
            // A plain `VACUUM` attaches a temporary database, which has no name.
            Attach { filename: "" } if is_running => None,
            Attach { .. } if is_running => Some("VACUUM INTO is not allowed"),
            Attach { filename: MEMORY } => None,
            // A name that is computed or bound arrives as `Unknown`.
            Attach { .. } | Unknown { .. } => Some("ATTACH is not allowed, except of ':memory:'"),
            Pragma { pragma_name, .. } if is_among(pragma_name, &DIRECTORY_PRAGMAS) => {
                Some("a pragma that names a directory is not allowed")
            }
            Function { function_name } if is_among(function_name, &["load_extension"]) => {
                Some("loading an extension is not allowed")
            }
            _ => None,
        }
    }
}

fn kind(action: AuthAction) -> Kind {
    match action {
        AuthAction::Pragma { pragma_name, .. } if is_among(pragma_name, &["optimize"]) => {
            Kind::Optimize
        }
        AuthAction::Pragma { .. } => Kind::Pragma,
        AuthAction::Attach { .. } => Kind::Attach,
        AuthAction::AlterTable { .. } => Kind::Alter,
        AuthAction::Insert { .. } => Kind::Insert,
        _ => Kind::Other,
    }
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}
