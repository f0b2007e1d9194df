//! How a program stops short.
//!
//! Invariant: only [`Cause::Raised`] can be caught. A program cannot recover from its own `exit`
//! or from a spent budget.

use std::fmt;
use std::rc::Rc;

/// The result of anything that a program does.
pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Gives a catchable error from the enclosing function, with a message as `format!` takes it.
macro_rules! fail {
    ($($message:tt)+) => {
        return Err($crate::error::Error::new(format!($($message)+)))
    };
}

/// Why and where a program stopped. It is one pointer, so that results stay small.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    cause: Cause,
    location: Option<Location>,
    outermost_location: Option<Location>,
}

/// The kinds of [`Error`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// An ordinary error, which `try` catches.
    Raised(String),
    /// A fault that `try` does not catch, such as `give` outside a task.
    Fatal(String),
    /// `exit(status)`.
    Exit(u8),
    /// A budget ran out.
    Limit(Limit),
}

/// The budgets of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Steps.
    Fuel,
    /// Wall time.
    Time,
    /// Heap bytes held at one time.
    Memory,
    /// Bytes of standard output and standard error.
    Output,
    /// The size of one integer or decimal, which no flag changes.
    NumberSize,
}

impl Limit {
    /// The status of a process that passed a budget.
    pub const STATUS: u8 = 3;
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file, as the program names it.
    pub file: Rc<str>,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

impl Error {
    /// An error that `try` catches.
    #[cold]
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Cause::Raised(message.into()).into()
    }

    pub(crate) fn exit(status: u8) -> Self {
        Cause::Exit(status).into()
    }

    /// Why the program stopped.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The failing operation, in the innermost task.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The operation of the test or the top level that led to [`Self::location`].
    #[doc(hidden)]
    pub fn outermost_location(&self) -> Option<&Location> {
        self.0.outermost_location.as_ref()
    }

    /// The status that a process which ends this way exits with.
    pub fn exit_status(&self) -> u8 {
        match self.0.cause {
            Cause::Raised(_) | Cause::Fatal(_) => 1,
            Cause::Exit(status) => status,
            Cause::Limit(_) => Limit::STATUS,
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        matches!(self.0.cause, Cause::Limit(_))
    }

    /// What `recover` binds, if this error can be caught.
    pub(crate) fn catchable(&self) -> Option<&str> {
        match &self.0.cause {
            Cause::Raised(message) => Some(message),
            _ => None,
        }
    }

    /// Records a place that the error leaves. The last place given is the outermost, so it stays.
    pub(crate) fn leave(&mut self, location: Option<Location>) {
        self.0.outermost_location = location;
    }

    /// Records where the error arose. The first place given is the innermost, so it stays.
    pub(crate) fn locate(&mut self, location: impl FnOnce() -> Option<Location>) {
        if self.0.location.is_none() {
            self.0.location = location();
        }
    }
}

impl From<Cause> for Error {
    #[cold]
    fn from(cause: Cause) -> Self {
        Self(Box::new(Details { cause, location: None, outermost_location: None }))
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Cause::Limit(limit).into()
    }
}

/// The message alone, with no location.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.cause {
            Cause::Raised(message) | Cause::Fatal(message) => f.write_str(message),
            Cause::Exit(status) => write!(f, "the program called exit({status})"),
            Cause::Limit(limit) => limit.fmt(f),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Fuel => "fuel limit exceeded",
            Self::Time => "time limit exceeded",
            Self::Memory => "memory limit exceeded",
            Self::Output => "output limit exceeded",
            Self::NumberSize => "memory limit exceeded: a number would pass 20 million digits",
        })
    }
}

impl std::error::Error for Error {}
