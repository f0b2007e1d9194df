//! The host's say in a run, for a host that calls tools on a model's behalf.
//!
//! Invariant: a supervised run changes no file itself, and takes no irreversible step until the
//! supervisor has allowed it. A supervisor can only narrow what the ceiling allows.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Capability, Use};

use super::files::Files;
use super::{Gate, Spend, Step};
use crate::error::{Cause, Result};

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

/// What the gate remembers of its dealings with the supervisor.
#[derive(Default)]
pub(super) struct Supervision {
    told: RefCell<HashSet<(bool, String)>>,
    reads: RefCell<HashSet<Read>>,
    /// Of the last call of a builtin that might take a step.
    outline: Cell<String>,
    is_past_return: Cell<bool>,
}

impl Gate {
    pub(super) fn protection(&self, path: &Path) -> Protection {
        self.host.supervisor.as_ref().map_or(Protection::Open, |it| it.protection(path))
    }

    pub(super) fn tell(&self, event: Event) -> Result<()> {
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        supervisor.hear(event).map_err(|refusal| Cause::Fatal(refusal).into())
    }

    /// Tells each verdict once, so that a loop cannot flood the supervisor's record.
    pub(super) fn tell_verdict(&self, wanted: &Use, is_granted: bool) -> Result<()> {
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        let is_first = self.supervision.told.borrow_mut().insert((is_granted, wanted.to_string()));
        if !is_first {
            return Ok(());
        }
        let verdict =
            Verdict { capability: wanted.capability(), text: wanted.to_string(), is_granted };
        supervisor.hear_verdict(verdict).map_err(|refusal| Cause::Fatal(refusal).into())
    }

    /// Tells a preview's supervisor of each thing that is read, once.
    pub(super) fn tell_read(&self, read: impl FnOnce() -> Read) -> Result<()> {
        let read = self.mode.is_preview().then(read);
        let first = read.filter(|read| self.supervision.reads.borrow_mut().insert(read.clone()));
        first.map_or(Ok(()), |read| self.tell(Event::Read(read)))
    }

    /// Keeps the words for a call of a builtin, in case a preview stops at it.
    pub(crate) fn set_outline(&self, outline: impl FnOnce() -> String) {
        if self.mode.is_preview() {
            self.supervision.outline.set(outline());
        }
    }

    /// Asks leave for a step, after which writes are no longer held back.
    pub(super) fn ask_to_take(&self, step: Step) -> Result<()> {
        self.supervision.is_past_return.set(true);
        if self.mode.is_preview() {
            self.tell(Event::Outline(self.supervision.outline.take()))?;
        }
        self.tell(Event::Step(step, self.take_staged()))
    }

    /// Hands over a write that has just been staged, unless it can wait for the end of the call.
    pub(super) fn settle_write(&self) -> Result<()> {
        if self.supervision.is_past_return.get() {
            self.tell(Event::Changes(self.take_staged()))?;
        }
        Ok(())
    }

    /// Empties the stage, and gives what it would take to make the disk look as the stage did.
    pub(crate) fn take_staged(&self) -> Vec<FileChange> {
        Files::new(self, "stage").map(|files| files.take_staged()).unwrap_or_default()
    }
}
