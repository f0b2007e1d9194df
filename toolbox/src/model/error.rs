//! Why a toolbox cannot be worked on.

use std::io;
use std::path::{Path, PathBuf};

/// A fault of the toolbox or its store, rather than of a tool.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nowhere to keep a store.
    #[error("there is no home folder to keep approvals in; set SYNSEMA_STATE_DIR")]
    NoStateFolder,
    /// The secrets folder names no store, where it should.
    #[error("the file SYNSEMA_STORE in {} is empty or has gone, so there is no store", .0.display())]
    StoreNotNamed(PathBuf),
    /// The store would lie where those who write tools could write approvals too.
    #[error(
        "approvals cannot be kept in {}, which is inside the toolbox; set SYNSEMA_STATE_DIR to a \
         folder outside the project",
        .0.display()
    )]
    StateInsideToolbox(PathBuf),
    /// The store does not hold what was written to it.
    #[error(
        "the store {} is damaged ({cause}), so nothing is approved; move it away, then approve again",
        path.display()
    )]
    DamagedStore {
        /// The store's file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A later toolchain wrote the store.
    #[error(
        "the store {} has version {found}, and this toolchain reads up to version {known}; use a \
         newer toolchain",
        path.display()
    )]
    NewerStore {
        /// The store's file.
        path: PathBuf,
        /// Its version.
        found: u32,
        /// The last version that this toolchain knows.
        known: u32,
    },
    /// A call's writes could not all be made, so none was.
    #[error("{0}; none of these writes was made")]
    NotWritten(String),
    /// A call's writes could be neither finished nor taken back. The store still has them.
    #[error("{0}; a call's writes are half made, and the next command will try them again")]
    HalfWritten(String),
    /// The system refused something.
    #[error("cannot {action} {}: {cause}", path.display())]
    System {
        /// What was tried, worded to follow "cannot".
        action: &'static str,
        /// What it was tried on.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// The state folder's name starts with a `~` that no shell expanded, as in a client's JSON.
    #[error(
        "SYNSEMA_STATE_DIR is {}, and no shell has expanded its `~`; write the whole path",
        .0.display()
    )]
    UnexpandedTilde(PathBuf),
    /// A call in a server has waited for as long as it may. This is what it last waited for.
    #[error("the server is busy: the call waited too long for {0}, so nothing was done")]
    Busy(&'static str),
    /// The caller no longer wants the call.
    #[error("the call was cancelled, so nothing was changed")]
    Cancelled,
    /// The plan was decided or replaced while this decision was being made.
    #[error("the plan is no longer pending")]
    PlanNotPending,
    /// What names the store is neither a path nor a URL that can be used. It is not quoted, since it may hold a
    /// password.
    #[error("the store cannot be used as it is named: {0}")]
    BadStore(String),
    /// The store's server is away, and may come back.
    #[error("cannot reach the store {}: {cause}", path.display())]
    StoreUnreachable {
        /// Its URL, without the user and the password.
        path: PathBuf,
        /// What the attempt ended with.
        cause: String,
    },
    /// A database holds many toolboxes.
    #[error(
        "a store on PostgreSQL holds many toolboxes, so name this one with `--toolbox NAME` or SYNSEMA_TOOLBOX"
    )]
    UnnamedToolbox,
    /// A copy would mix two histories.
    #[error("the store {} is not empty, so nothing was copied", .0.display())]
    StoreNotEmpty(PathBuf),
    /// The entry of this number was edited or is missing, and pruning would hide that.
    #[error("the log does not verify at entry {0}, so no more of it was removed")]
    LogNotIntact(i64),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For `map_err`: names what was tried, and on what.
    pub(crate) fn cannot(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::System { action, path: path.to_owned(), cause }
    }
}
