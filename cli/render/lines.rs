//! The one-line forms, which scripts read.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, Config, DisplayStyle};
use synsema_bytecode::escape::visible;
use synsema_compiler::{Diagnostic, Place, Severity};
use synsema_runtime::{Error, Location};

use super::excerpt::sentence;

/// `Runtime error: FILE:LINE:COLUMN: message`
pub(crate) fn runtime_error(error: &Error) -> String {
    let line = match error.location() {
        Some(Location { file, line, column }) => format!("{file}:{line}:{column}: {error}"),
        None => error.to_string(),
    };
    format!("Runtime error: {}", visible(&line))
}

/// `message (FILE:LINE)`, and the test's own line if the failure is in a task that it calls.
pub(crate) fn test_failure(error: &Error) -> String {
    let spell = |Location { file, line, .. }: &Location| format!("{file}:{line}");
    let Some(place) = error.location().map(spell) else { return error.to_string() };
    match error.outermost_location().map(spell) {
        Some(caller) if caller != place => format!("{error} ({place}), called from {caller}"),
        _ => format!("{error} ({place})"),
    }
}

/// `error: message`
pub(crate) fn command_error(message: &str) -> String {
    format!("error: {}", visible(message))
}

/// `Parse error: FILE:LINE:COLUMN: message (help)`
pub(crate) fn load_error(error: &Diagnostic) -> String {
    match &error.help {
        Some(help) => format!("Parse error: {} ({})", located(error), sentence(help)),
        None => format!("Parse error: {}", located(error)),
    }
}

/// `FILE:LINE:COLUMN: message`
pub(crate) fn located(diagnostic: &Diagnostic) -> String {
    let place = &diagnostic.primary.place;
    let path = visible(&place.path);
    let start = place.start();
    format!("{path}:{}:{}: {}", start.line, start.column, sentence(&diagnostic.message))
}

/// `FILE:LINE:COLUMN: error[rule]: message`
pub(crate) fn short(out: &mut impl Write, diagnostic: &Diagnostic) -> io::Result<()> {
    let place = &diagnostic.primary.place;
    let report = match diagnostic.severity {
        Severity::Error => codespan::Diagnostic::error(),
        Severity::Warning if diagnostic.rule.is_note => codespan::Diagnostic::note(),
        Severity::Warning => codespan::Diagnostic::warning(),
    }
    .with_code(diagnostic.rule.name)
    .with_message(sentence(&diagnostic.message))
    .with_label(Label::primary((), place.span.range()));
    let config = Config { display_style: DisplayStyle::Short, ..Config::default() };
    let line = term::emit_into_string(&config, &Indexed(place), &report);
    out.write_all(super::defused(&line.map_err(io::Error::other)?).as_bytes())
}

/// Lends a file's line index to codespan, which would otherwise scan the text for each diagnostic.
struct Indexed<'a>(&'a Place);

impl<'a> Files<'a> for Indexed<'a> {
    type FileId = ();
    type Name = Cow<'a, str>;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<Self::Name, files::Error> {
        Ok(visible(&self.0.path))
    }

    fn source(&'a self, (): ()) -> Result<Self::Source, files::Error> {
        Ok(self.0.source.text())
    }

    fn line_index(&'a self, (): (), offset: usize) -> Result<usize, files::Error> {
        Ok(self.0.source.lines().position(offset as u32).line as usize - 1)
    }

    fn column_number(&'a self, (): (), _: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.0.source.lines().position(offset as u32).column as usize)
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, files::Error> {
        Ok(super::excerpt::line_range(&self.0.source, index as u32 + 1))
    }
}
