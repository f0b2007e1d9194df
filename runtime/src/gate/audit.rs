//! The audit stream: one line of JSON for each check.
//!
//! Invariant: an entry is written before its effect happens, and an effect whose entry cannot be
//! written does not happen. A stream that was opened by name can be finished with no lock and no
//! memory, as a [`Watch`](crate::Watch) needs.

use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Cursor, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use rustix::fs::{OFlags, fcntl_getfl};
use serde::Serialize;
use synsema_bytecode::escape::visible;

use super::{Gate, Transcript};
use crate::error::{Cause, Result};

pub(super) const ABOVE_HOST_CEILING: &str = "above host ceiling (--sandbox/--cap-set)";

/// More than a summary can need.
const SUMMARY_BYTES: usize = 256;

/// A handle on an audit stream. Its clones share the stream, so several runs can have one summary.
/// The default records nothing.
#[derive(Clone, Default)]
pub struct Audit(Rc<Stream>);

#[derive(Default)]
struct Stream {
    sink: Option<Sink>,
    kept: OnceCell<Transcript<AuditEntry>>,
    granted: AtomicU64,
    denied: AtomicU64,
}

enum Sink {
    Descriptor(File),
    Writer(RefCell<Box<dyn Write>>),
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum LastLine {
    Summary { granted: u64, denied: u64, exit: u8 },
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
        let descriptor: OwnedFd = match target.split_once(':') {
            None if target == "json" => io::stderr().as_fd().try_clone_to_owned()?,
            Some(("fd", number)) => duplicate(number)?.into(),
            Some(("unix", path)) => UnixStream::connect(path)?.into(),
            _ => File::create(target)?.into(),
        };
        Ok(Self::with(Sink::Descriptor(descriptor.into())))
    }

    /// A stream that writes its lines here.
    pub fn to(writer: impl Write + 'static) -> Self {
        Self::with(Sink::Writer(RefCell::new(Box::new(writer))))
    }

    fn with(sink: Sink) -> Self {
        Self(Rc::new(Stream { sink: Some(sink), ..Stream::default() }))
    }

    /// Also keeps each later entry, in the transcript that this gives.
    pub fn keep_entries(&self) -> Transcript<AuditEntry> {
        self.0.kept.get_or_init(Transcript::default).clone()
    }

    /// Ends the stream with its summary.
    pub fn finish(&self, exit: u8) -> io::Result<()> {
        let Some(sink) = &self.0.sink else { return Ok(()) };
        let granted = self.0.granted.load(Ordering::Relaxed);
        let denied = self.0.denied.load(Ordering::Relaxed);
        // The buffer is on the stack, since the run may have ended for lack of memory.
        sink.write_line(&LastLine::Summary { granted, denied, exit }, [0; SUMMARY_BYTES])
    }
}

impl Sink {
    /// One write for each line keeps it whole on a stream that others share.
    fn write_line<B>(&self, value: &impl Serialize, buffer: B) -> io::Result<()>
    where
        B: AsRef<[u8]>,
        Cursor<B>: Write,
    {
        let mut cursor = Cursor::new(buffer);
        serde_json::to_writer(&mut cursor, value)?;
        writeln!(cursor)?;
        let (line, _) = cursor.get_ref().as_ref().split_at(cursor.position() as usize);
        match self {
            Self::Descriptor(file) => (&*file).write_all(line),
            Self::Writer(writer) => {
                let mut writer = writer.borrow_mut();
                writer.write_all(line)?;
                writer.flush()
            }
        }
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
        let stream = &self.host.audit.0;
        if stream.sink.is_none() && stream.kept.get().is_none() {
            return Ok(());
        }
        let (Ok(reason) | Err(reason)) = verdict;
        // The formatter cannot write a time before 1970.
        let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
        let entry = AuditEntry {
            ts: humantime::format_rfc3339_millis(now).to_string(),
            context: "program",
            capability: capability.to_string(),
            granted: verdict.is_ok(),
            source: source.to_string(),
            reason: reason.to_string(),
            origin,
            file: self.site.as_ref().map(|(file, _)| visible(file).into_owned()),
            line: self.site.as_ref().map(|(_, line)| *line),
        };
        if let Some(sink) = &stream.sink {
            sink.write_line(&entry, Vec::new())
                .map_err(|fault| Cause::Fatal(format!("cannot write the audit stream: {fault}")))?;
        }
        // Counted only once it is written, so that the summary agrees with the lines.
        let count = if entry.granted { &stream.granted } else { &stream.denied };
        count.fetch_add(1, Ordering::Relaxed);
        if let Some(kept) = stream.kept.get() {
            kept.push(entry);
        }
        Ok(())
    }
}

/// A copy of a descriptor that this process inherited open for writing.
#[expect(unsafe_code, reason = "the host names the descriptor by its number")]
fn duplicate(number: &str) -> io::Result<File> {
    let invalid = |fault| io::Error::new(io::ErrorKind::InvalidInput, fault);
    let number = match number.parse::<RawFd>() {
        Ok(number) if number >= 0 => number,
        _ => return Err(invalid("a descriptor is a number")),
    };
    // SAFETY: the number is not -1, and the borrow lasts for one `dup`, which fails on a closed
    // descriptor and changes nothing about an open one.
    let copy = unsafe { BorrowedFd::borrow_raw(number) }.try_clone_to_owned()?;
    if !fcntl_getfl(&copy)?.intersects(OFlags::WRONLY | OFlags::RDWR) {
        return Err(invalid("the descriptor is not open for writing"));
    }
    Ok(copy.into())
}
