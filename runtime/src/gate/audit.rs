//! The audit stream: one line of JSON for each check.
//!
//! Invariant: an entry is written before its effect happens, and an effect whose entry cannot be
//! written does not happen.

use std::cell::RefCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::time::SystemTime;

use rustix::fs::{OFlags, fcntl_getfl};
use serde::Serialize;
use synsema_bytecode::escape::visible;

use super::Gate;
use crate::error::{Cause, Result};

pub(super) const ABOVE_HOST_CEILING: &str = "above host ceiling (--sandbox/--cap-set)";

/// A handle on an audit stream. Its clones share the stream, so several runs can have one summary.
/// The default records nothing.
#[derive(Clone, Default)]
pub struct Audit(Rc<RefCell<Stream>>);

#[derive(Default)]
struct Stream {
    writer: Option<Box<dyn Write>>,
    kept: Option<Vec<AuditEntry>>,
    granted: u64,
    denied: u64,
}

/// One check. It serialises as its line in the stream.
#[derive(Clone, Debug, Serialize)]
pub struct AuditEntry {
    ts: String,
    context: &'static str,
    capability: String,
    granted: bool,
    source: String,
    reason: String,
    origin: Origin,
    file: Option<String>,
    line: Option<u32>,
}

/// Who asked for a grant or use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Origin {
    Runtime,
    Program,
}

impl Audit {
    /// Opens `json` (standard error), `fd:N`, `unix:PATH`, or else a file, which is emptied.
    pub fn open(target: &str) -> io::Result<Self> {
        Ok(match target.split_once(':') {
            None if target == "json" => Self::to(io::stderr()),
            Some(("fd", number)) => Self::to(duplicate(number)?),
            Some(("unix", path)) => Self::to(UnixStream::connect(path)?),
            _ => Self::to(File::create(target)?),
        })
    }

    /// A stream that writes its lines here.
    pub fn to(writer: impl Write + 'static) -> Self {
        Self(Rc::new(RefCell::new(Stream { writer: Some(Box::new(writer)), ..Stream::default() })))
    }

    /// Also keeps each later entry for [`take_entries`](Self::take_entries).
    pub fn keep_entries(&self) {
        self.0.borrow_mut().kept.get_or_insert_default();
    }

    /// Takes the entries that were kept.
    pub fn take_entries(&self) -> Vec<AuditEntry> {
        self.0.borrow_mut().kept.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Ends the stream with its summary.
    pub fn finish(&self, exit: u8) -> io::Result<()> {
        let mut stream = self.0.borrow_mut();
        let counts =
            serde_json::json!({"granted": stream.granted, "denied": stream.denied, "exit": exit});
        stream.write(&serde_json::json!({ "summary": counts }))
    }
}

impl Stream {
    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        // One write for each line keeps it whole on a stream that others share.
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        writer.write_all(&line)?;
        writer.flush()
    }
}

impl Gate {
    /// Records a verdict with its reason. Nothing is formatted unless someone is listening.
    pub(super) fn record(
        &self,
        origin: Origin,
        source: impl Display,
        capability: &dyn Display,
        verdict: Result<&dyn Display, &dyn Display>,
    ) -> Result<()> {
        let mut stream = self.host.audit.0.borrow_mut();
        if stream.writer.is_none() && stream.kept.is_none() {
            return Ok(());
        }
        let (Ok(reason) | Err(reason)) = verdict;
        let entry = AuditEntry {
            ts: humantime::format_rfc3339_millis(SystemTime::now().max(SystemTime::UNIX_EPOCH))
                .to_string(),
            context: "program",
            capability: capability.to_string(),
            granted: verdict.is_ok(),
            source: source.to_string(),
            reason: reason.to_string(),
            origin,
            file: self.site.as_ref().map(|(file, _)| visible(file).into_owned()),
            line: self.site.as_ref().map(|(_, line)| *line),
        };
        stream
            .write(&entry)
            .map_err(|fault| Cause::Fatal(format!("cannot write the audit stream: {fault}")))?;
        *(if entry.granted { &mut stream.granted } else { &mut stream.denied }) += 1;
        if let Some(kept) = &mut stream.kept {
            kept.push(entry);
        }
        Ok(())
    }
}

/// A copy of a descriptor that this process inherited open for writing.
#[expect(unsafe_code, reason = "the host names the descriptor by its number")]
fn duplicate(number: &str) -> io::Result<File> {
    let invalid = |fault| io::Error::new(io::ErrorKind::InvalidInput, fault);
    let number = number.parse::<RawFd>().ok().filter(|number| *number >= 0);
    let number = number.ok_or_else(|| invalid("a descriptor is a number"))?;
    // SAFETY: the number is not -1, and the borrow lasts for one `dup`, which fails on a closed
    // descriptor and changes nothing about an open one.
    let copy = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
    if !fcntl_getfl(&copy)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Err(invalid("the descriptor is not open for writing"));
    }
    Ok(copy.into())
}
