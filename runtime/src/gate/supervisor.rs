//! The host's say in a run, for a host that calls tools on a model's behalf.
//!
//! Invariant: a supervised run changes no file itself, and takes no irreversible step until the
//! supervisor has allowed it. A supervisor can only narrow what the ceiling allows.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Capability, RequestLine};

use super::{FirstStep, PrivateUse, Spend, Step, StepDescription, WayOut};

/// Hears what a run does, and makes its changes.
///
/// Under one, `stdout` is the only ambient grant, a denial gives no advice, Windows aliases are
/// refused, and file writes are staged: the program reads them back, and the disk is untouched.
pub trait Supervisor {
    /// What no grant may do to an absolute path.
    fn protection(&self, path: &Path) -> Protection;

    /// Takes an event before it has any effect. An error ends the run, and `try` cannot catch it.
    fn hear(&self, event: Event) -> Result<(), String>;

    /// Takes the first verdict on each use, with its capability as a type. By default it is passed
    /// to [`hear`](Self::hear) as [`Event::Used`] or [`Event::Denied`].
    #[doc(hidden)]
    fn hear_verdict(&self, verdict: Verdict) -> Result<(), String> {
        if verdict.is_granted {
            self.hear(Event::Used(verdict.text))
        } else {
            self.hear(Event::Denied(verdict.text))
        }
    }

    /// Takes an irreversible step. The first has a description if [`first_step`](Self::first_step) asks
    /// for one. By default it is passed to [`hear`](Self::hear) as [`Event::Step`].
    #[doc(hidden)]
    fn hear_step(
        &self,
        step: Step,
        changes: Vec<FileChange>,
        _description: Option<StepDescription>,
    ) -> Result<(), String> {
        self.hear(Event::Step(step, changes))
    }

    /// Takes each request before it is sent, and before its step, if the host has rules for requests.
    #[doc(hidden)]
    fn hear_request(&self, _request: AnnouncedRequest) -> Result<(), String> {
        Ok(())
    }

    /// Takes a read of private data before it is made, if the host has rules for those.
    #[doc(hidden)]
    fn hear_private_use(&self, _used: PrivateUse) -> Result<(), String> {
        Ok(())
    }

    /// Whether a way out must be asked for as a step. Any other step is judged when it is heard.
    #[doc(hidden)]
    fn holds(&self, _way_out: WayOut) -> Result<bool, String> {
        Ok(false)
    }

    /// What is wanted of the run up to its first step. It is asked once, when the gate is made.
    #[doc(hidden)]
    fn first_step(&self) -> FirstStep {
        FirstStep::Undescribed
    }

    /// Whether it hears [`Event::Read`]. It is asked once, when the gate is made.
    #[doc(hidden)]
    fn hears_reads(&self) -> bool {
        self.is_preview()
    }

    /// Whether the run only tries out code that nobody has approved. It then reads nothing outside
    /// its working directory and nothing private, and sends no request. It is asked once, when the
    /// gate is made.
    fn is_rehearsal(&self) -> bool {
        false
    }

    /// Whether a person may be shown the run's changes first. It then also hears [`Event::Read`]
    /// and [`Event::Outline`]. It is asked once, when the gate is made.
    fn is_preview(&self) -> bool {
        false
    }
}

/// How far a path is out of a program's reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// The grants decide.
    Open,
    /// It cannot be written.
    ReadOnly,
    /// It cannot be written, and only a grant that names it exactly lets it be read.
    Private,
}

/// What a [`Supervisor`] hears.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// The first use of something, spelt as `net("shop.example")`.
    Used(String),
    /// The first denial of something, spelt likewise.
    Denied(String),
    /// An attempt to reveal a secret, which belongs in the ledger.
    Reveal(Reveal),
    /// An attempt to spend, likewise. One that is granted is followed by its step.
    Spend(Spend),
    /// The first look at something on the disk, before it is taken.
    Read(Read),
    /// The call of a builtin that leads to the next step, with secrets as their placeholders.
    Outline(String),
    /// A step that cannot be undone, with the writes staged so far, which must be made first.
    Step(Step, Vec<FileChange>),
    /// A write that follows such a step, and must be made now.
    Changes(Vec<FileChange>),
}

/// The gate's answer to one use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The kind of grant that the use needs.
    pub capability: Capability,
    /// The use, spelt as `net("shop.example")`.
    pub text: String,
    /// Whether the use may go ahead.
    pub is_granted: bool,
}

/// Something on the disk that a run depends on. Each path is absolute, and need not exist.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Read {
    /// Where a path leads and what kind of thing is there; of a file, also its content.
    Entry(PathBuf),
    /// The entries of a folder.
    Listing(PathBuf),
    /// A database, part of which may be in its write-ahead log.
    Database(PathBuf),
}

/// A line of the ledger of `reveal`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reveal {
    /// The secret's name.
    pub name: String,
    /// Whether the program may see it.
    pub is_granted: bool,
    /// `FILE:LINE`.
    pub site: String,
}

/// One change to the disk. In a list, removals come first, innermost first, and then the rest,
/// outermost first. A path is there twice only if a file becomes a folder, or the reverse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// Absolute, with no link among its folders. A link at its end stands for itself.
    pub path: PathBuf,
    /// What becomes of it.
    pub action: FileAction,
}

/// What a [`FileChange`] does. Whatever creates something also creates the folders above it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileAction {
    /// Puts a file with this content in the place. One that it replaces hands on its permissions.
    Write(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Adds to the end of a file that exists, which the program may have no right to read.
    Append(#[serde(with = "serde_bytes")] Vec<u8>),
    /// Makes a folder.
    MakeFolder,
    /// Removes a file or a link.
    RemoveFile,
    /// Removes a folder that the changes before it have emptied.
    RemoveFolder,
}

/// A request that the gate has allowed, and is about to send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnnouncedRequest {
    /// Its path may hold a secret.
    pub line: RequestLine,
    /// Whether the gate takes it to change nothing. If not, it is asked for as a [`Step`] next.
    pub is_read: bool,
}
