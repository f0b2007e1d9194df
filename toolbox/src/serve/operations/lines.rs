//! Lines for the operator, written by a thread of their own.
//!
//! Invariant: no call waits for them. A client may pipe standard error and never read it.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{io, thread};

use serde_json::{Map, Value};
use synsema_bytecode::escape::visible;

use super::LogFormat;
use super::metrics::Metrics;
use crate::model::{Bar, Barred, Clock};

/// How many calls' printed lines may wait to be written. Those of further calls are dropped, and counted.
const MAX_WAITING_TEXTS: usize = 256;

/// The same for lines of JSON, which are short.
const MAX_WAITING_OBJECTS: usize = 16_384;

/// How long a server that is ending waits for its last lines to be read.
const MAX_WAIT_AT_END: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(in crate::serve) struct OperatorLog {
    waiting: SyncSender<Lines>,
    dropped_lines: Arc<AtomicUsize>,
    form: Form,
    pub(super) metrics: Option<Arc<Metrics>>,
}

#[derive(Clone)]
struct Form {
    format: LogFormat,
    clock: Clock,
}

struct Lines {
    prefix: String,
    text: String,
}

/// Dropping it waits, briefly, for the lines to be written. Drop every [`OperatorLog`] first.
pub(in crate::serve) struct Writer(Receiver<Infallible>);

impl OperatorLog {
    /// A log of plain messages.
    pub(in crate::serve) fn of_text(tell: fn(&str), clock: Clock) -> io::Result<(Writer, Self)> {
        Self::start(tell, LogFormat::Text, clock, None)
    }

    pub(super) fn start(
        tell: fn(&str),
        format: LogFormat,
        clock: Clock,
        metrics: Option<Arc<Metrics>>,
    ) -> io::Result<(Writer, Self)> {
        let room = if format == LogFormat::Json { MAX_WAITING_OBJECTS } else { MAX_WAITING_TEXTS };
        let (waiting, batches) = mpsc::sync_channel::<Lines>(room);
        let (is_writing, has_ended) = mpsc::channel();
        let dropped_lines = Arc::new(AtomicUsize::new(0));
        let form = Form { format, clock };
        let log = Self {
            waiting,
            dropped_lines: Arc::clone(&dropped_lines),
            form: form.clone(),
            metrics,
        };
        thread::Builder::new().spawn(move || {
            let _is_writing = is_writing;
            for Lines { prefix, text } in batches {
                text.lines().for_each(|line| tell(&format!("{prefix}{line}")));
                if let dropped @ 1.. = dropped_lines.swap(0, Ordering::Relaxed) {
                    let warning = format!(
                        "warning: {dropped} lines were dropped, since they were not being read"
                    );
                    tell(&form.message(&warning));
                }
            }
        })?;
        Ok((Writer(has_ended), log))
    }

    pub(in crate::serve) fn tell(&self, message: String) {
        self.queue(Lines { prefix: String::new(), text: self.form.message(&message) });
    }

    /// Passes on what a tool printed, each line under the tool's name. A log of JSON is meant to be shipped,
    /// and leaves this out, since a tool may print its arguments.
    pub(in crate::serve) fn tell_printed(&self, tool: &str, printed: &str) {
        if !printed.is_empty() && !self.is_json() {
            self.queue(Lines { prefix: format!("{tool}: "), text: printed.to_owned() });
        }
    }

    /// Gives what a caller over HTTP is told of a refusal. The reasons name files, hosts and secrets, so
    /// they go to the operator.
    pub(in crate::serve) fn keep_reasons(&self, Barred { bar, refusal }: &Barred) -> String {
        let public = match bar {
            Bar::NoCaller => return refusal.to_string(),
            Bar::Stopped => {
                "not approved: every tool is stopped until a person has approved the toolbox"
            }
            Bar::Unavailable => "the server cannot take calls at the moment, so nothing was done",
        };
        self.tell(format!("a request was refused: {refusal}"));
        public.to_owned()
    }

    pub(super) fn is_json(&self) -> bool {
        self.form.format == LogFormat::Json
    }

    pub(super) fn tell_object(&self, members: Map<String, Value>) {
        self.queue(Lines { prefix: String::new(), text: self.form.object(members) });
    }

    fn queue(&self, lines: Lines) {
        let count = lines.text.lines().count();
        if self.waiting.try_send(lines).is_err() {
            self.dropped_lines.fetch_add(count, Ordering::Relaxed);
        }
    }
}

impl Form {
    fn message(&self, text: &str) -> String {
        let text = visible(text).into_owned();
        match self.format {
            LogFormat::Text => text,
            LogFormat::Json => self.object(Map::from_iter([("message".to_owned(), text.into())])),
        }
    }

    fn object(&self, members: Map<String, Value>) -> String {
        let time = humantime::format_rfc3339_millis(self.clock.now()).to_string();
        let mut object = Map::from_iter([("time".to_owned(), time.into())]);
        object.extend(members);
        Value::from(object).to_string()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // The channel carries nothing, and closes when the thread has written its last line.
        _ = self.0.recv_timeout(MAX_WAIT_AT_END);
    }
}
