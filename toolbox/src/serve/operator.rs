//! Lines for the operator, written by a thread of their own.
//!
//! Invariant: no call waits for them. A client may pipe standard error and never read it.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{io, thread};

use synsema_bytecode::escape::visible;

/// How many calls' lines may wait to be written. Those of further calls are dropped, and counted.
const MAX_WAITING: usize = 256;

/// How long a server that is ending waits for its last lines to be read.
const MAX_WAIT_AT_END: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct OperatorLog {
    waiting: SyncSender<Lines>,
    dropped_lines: Arc<AtomicUsize>,
}

struct Lines {
    prefix: String,
    text: String,
}

/// Dropping it waits, briefly, for the lines to be written. Drop every [`OperatorLog`] first.
pub(super) struct Writer(Receiver<Infallible>);

impl OperatorLog {
    /// `tell` writes one line, and may block.
    pub(super) fn start(tell: fn(&str)) -> io::Result<(Writer, Self)> {
        let (waiting, batches) = mpsc::sync_channel::<Lines>(MAX_WAITING);
        let (is_writing, has_ended) = mpsc::channel();
        let dropped_lines = Arc::new(AtomicUsize::new(0));
        let log = Self { waiting, dropped_lines: Arc::clone(&dropped_lines) };
        thread::Builder::new().spawn(move || {
            let _is_writing = is_writing;
            for Lines { prefix, text } in batches {
                text.lines().for_each(|line| tell(&format!("{prefix}{line}")));
                if let dropped @ 1.. = dropped_lines.swap(0, Ordering::Relaxed) {
                    tell(&format!(
                        "warning: {dropped} lines were dropped, since they were not being read"
                    ));
                }
            }
        })?;
        Ok((Writer(has_ended), log))
    }

    pub(super) fn tell(&self, line: String) {
        self.queue(Lines { prefix: String::new(), text: visible(&line).into_owned() });
    }

    /// Passes on what a tool printed, each line under the tool's name.
    pub(super) fn tell_printed(&self, tool: &str, printed: &str) {
        if !printed.is_empty() {
            self.queue(Lines { prefix: format!("{tool}: "), text: printed.to_owned() });
        }
    }

    fn queue(&self, lines: Lines) {
        let count = lines.text.lines().count();
        if self.waiting.try_send(lines).is_err() {
            self.dropped_lines.fetch_add(count, Ordering::Relaxed);
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // The channel carries nothing, and closes when the thread has written its last line.
        _ = self.0.recv_timeout(MAX_WAIT_AT_END);
    }
}
