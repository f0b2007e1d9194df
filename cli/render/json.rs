//! JSON output, and the JSON form of a check.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use synsema_bytecode::escape::is_deceptive;
use synsema_compiler::Diagnostic;

use super::excerpt::sentence;

/// Writes indented JSON that is safe on a terminal and in a log, and decodes to the same value.
pub(crate) fn json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    json_text(out, &serde_json::to_string_pretty(value)?)
}

/// As [`json`], on one line.
pub(crate) fn json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    json_text(out, &serde_json::to_string(value)?)
}

/// As [`json_line`], with a space after each colon and comma of an object.
pub(crate) fn spaced_json_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut json = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut json, Spaced))?;
    json_text(out, &String::from_utf8_lossy(&json))
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

fn json_text(out: &mut impl Write, json: &str) -> io::Result<()> {
    // JSON's own syntax is plain ASCII with no `#`, so all that is escaped here is inside a string.
    let text = json.replace("##[", r"##\u005b");
    for piece in text.split_inclusive(is_deceptive) {
        let (plain, escaped) = piece.split_at(piece.trim_end_matches(is_deceptive).len());
        out.write_all(plain.as_bytes())?;
        escaped.encode_utf16().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
    }
    writeln!(out)
}

/// The verdict of a check, and all that it found.
pub(crate) fn findings(
    out: &mut impl Write,
    ok: bool,
    files: usize,
    found: &[Diagnostic],
) -> io::Result<()> {
    json(out, &Report { ok, files, diagnostics: found.iter().map(Finding::new).collect() })
}

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    files: usize,
    diagnostics: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'static str,
    severity: &'static str,
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
    message: String,
    help: Option<String>,
}

impl<'a> Finding<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let place = &diagnostic.primary.place;
        let start = place.start();
        let end = place.end();
        Self {
            rule: diagnostic.rule.name,
            severity: diagnostic.rule.level(diagnostic.severity),
            file: &place.path,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            message: sentence(&diagnostic.message),
            help: diagnostic.help.as_deref().map(sentence),
        }
    }
}
