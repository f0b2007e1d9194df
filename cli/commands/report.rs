//! What `run --format json` prints.

use std::io::{self, Write};

use serde::Serialize;
use synsema_runtime::{AuditEntry, Transcript};

/// What a run has printed and asked for so far.
#[derive(Clone)]
pub(super) struct Record {
    pub(super) output: Transcript<String>,
    pub(super) audit: Transcript<AuditEntry>,
}

#[derive(Serialize)]
struct Report<'a, E> {
    ok: bool,
    output: &'a Transcript<String>,
    errors: &'a [E],
    audit: &'a Transcript<AuditEntry>,
    exit: u8,
    /// Always 0, since no builtin here calls a model.
    llm_tokens: u64,
    steps: u64,
}

impl Record {
    /// Writes the report as one line. It needs no memory, so it can tell that memory ran out.
    pub(super) fn report(
        &self,
        out: &mut impl Write,
        exit: u8,
        errors: &[impl Serialize],
        steps: u64,
    ) -> io::Result<()> {
        let Self { output, audit } = self;
        let report = Report { ok: exit == 0, output, errors, audit, exit, llm_tokens: 0, steps };
        serde_json::to_writer(&mut *out, &report)?;
        writeln!(out)?;
        out.flush()
    }
}
