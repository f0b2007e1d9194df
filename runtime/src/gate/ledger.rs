//! A file that keeps one line for each attempt at a guarded act, across runs.
//!
//! Invariant: a line is written before its act, which fails if it cannot be. The file is opened
//! before the first instruction, so a confined process needs no right to its folder.

use std::borrow::Cow;
use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

use synsema_bytecode::escape::visible;

use super::Host;
use super::host::UNEXPANDED_TILDE;
use crate::error::{Error, Result};

pub(super) struct Ledger {
    act: &'static str,
    program: String,
    /// A failure to open it matters only once there is a line to write.
    file: io::Result<File>,
}

/// One attempt.
#[derive(Default)]
pub(super) struct Line<'a> {
    /// The act's own leading fields, each after a space and already quoted.
    pub(super) before: &'a str,
    pub(super) is_granted: bool,
    pub(super) name: &'a str,
    pub(super) site: &'a str,
    /// Its closing fields, likewise.
    pub(super) after: &'a str,
}

impl Ledger {
    /// Opens `ACT.log` for the program whose entry file is `entry`.
    pub(super) fn open(host: &Host, act: &'static str, entry: &str) -> Self {
        let program = Path::new(entry).file_stem().unwrap_or_default().to_string_lossy().into();
        Self { act, program, file: open_file(host, act) }
    }

    pub(super) fn append(&self, line: &Line) -> Result<()> {
        let &Line { before, is_granted, name, site, after } = line;
        let Self { act, program, file } = self;
        // The formatter cannot write a time before 1970.
        let now = SystemTime::now().max(SystemTime::UNIX_EPOCH);
        let now = humantime::format_rfc3339_seconds(now);
        let result = if is_granted { "granted" } else { "denied" };
        // The program chooses these, so they must not be able to forge a field or a line.
        let name = field(name);
        let site = field(site);
        let program = field(program);
        let line = format!(
            "{now} {act}{before} result={result} name={name} at={site} program={program}{after}\n"
        );
        let failed =
            |fault: &io::Error| Error::new(format!("{act}: cannot write {act}.log: {fault}"));
        let mut file = file.as_ref().map_err(failed)?;
        // One write keeps the line whole among those of other runs.
        file.write_all(line.as_bytes()).map_err(|fault| failed(&fault))
    }
}

/// The env file has no say in the folder, since a program may be able to write that file.
fn open_file(host: &Host, act: &str) -> io::Result<File> {
    let variable = |name| host.variables.get(name).filter(|value| !value.is_empty());
    let folder = if let Some(folder) = variable("SYNSEMA_AUDIT_DIR") {
        folder
    } else if let Some(home) = variable("HOME") {
        home + "/.synsema/audit"
    } else {
        return Err(io::Error::other("neither SYNSEMA_AUDIT_DIR nor HOME is set"));
    };
    // Taken as written, it would make a folder named `~` in the working directory.
    if folder.starts_with('~') {
        let folder = visible(&folder);
        let cause =
            format!("its folder is `{folder}`, and {UNEXPANDED_TILDE} in SYNSEMA_AUDIT_DIR");
        return Err(io::Error::other(cause));
    }
    let folder = host.working_directory.join(folder);
    // The lines name secrets and amounts, so only their owner may read them.
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    File::options().append(true).create(true).mode(0o600).open(folder.join(format!("{act}.log")))
}

/// Quotes a value that could pass for further fields or another line.
fn field(value: &str) -> Cow<'_, str> {
    let is_special =
        |character: char| character.is_whitespace() || matches!(character, '"' | '=' | '\\');
    if value.is_empty() || value.contains(is_special) {
        format!("{value:?}").into()
    } else {
        visible(value)
    }
}
