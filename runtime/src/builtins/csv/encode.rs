//! `csv_encode`.
//!
//! Invariant: a field is quoted only where it would otherwise read back as something else.

use std::fmt;

use data_encoding::BASE64;
use synsema_bytecode::escape::visible;

use super::layout::is_misread_as_first_line;
use super::options::{delimiter, flag, texts};
use crate::builtins::json::{self, Unwritable};
use crate::builtins::{Args, Options, room};
use crate::error::{Error, Result};
use crate::ops::{display, excerpt};
use crate::value::{Text, Value};

/// A spreadsheet runs a cell that begins with one of these.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub(super) fn encode(args: &Args) -> Result<Value> {
    let rows = args.list(0)?;
    let known = ["delimiter", "headers", "eol", "missing", "escape_formulas"];
    let options = Options::read(args, 1, &known)?;
    let mut writer = Writer::new(&options)?;
    let chosen = texts(&options, "headers")?;
    match (rows.first().and_then(Value::to_map), &chosen) {
        (Some(_), Some(names)) => writer.maps(rows, names, true)?,
        (Some(first), None) => writer.maps(rows, first.keys(), false)?,
        (None, _) => writer.lists(rows, chosen.as_deref())?,
    }
    Ok(writer.csv.into())
}

struct Writer {
    csv: String,
    /// The row being written, from 1.
    row: usize,
    delimiter: u8,
    line_end: &'static str,
    missing: Option<Text>,
    escapes_formulas: bool,
}

impl Writer {
    fn new(options: &Options) -> Result<Self> {
        let delimiter = delimiter(options)?.unwrap_or(b',');
        let line_end = options.parsed("eol", r#""\r\n" or "\n""#, |value| {
            ["\r\n", "\n"].into_iter().find(|&end| value.as_str() == Some(end))
        })?;
        let bare = "text that is not empty, with no delimiter, quote or line end";
        let missing = options.parsed("missing", bare, |value| {
            value.as_text().filter(|mark| !needs_quotes(mark, delimiter)).cloned()
        })?;
        Ok(Self {
            csv: String::new(),
            row: 0,
            delimiter,
            line_end: line_end.unwrap_or("\r\n"),
            missing,
            escapes_formulas: flag(options, "escape_formulas")?.unwrap_or(false),
        })
    }

    fn maps(&mut self, rows: &[Value], names: &[Text], may_have_more: bool) -> Result<()> {
        self.header(names)?;
        for row in rows {
            self.row += 1;
            let row = row.to_map().ok_or_else(|| self.wrong_row(row, "a map, as the first is"))?;
            let mut cells = Vec::with_capacity(names.len());
            for name in names {
                let lacking = || self.fault(format_args!("it has no column {}", excerpt(name)));
                cells.push(row.get(name).ok_or_else(lacking)?);
            }
            if row.len() != names.len() && !may_have_more {
                return Err(self.fault("it has more columns than the first; choose with 'headers'"));
            }
            self.record(cells.into_iter())?;
        }
        Ok(())
    }

    fn lists(&mut self, rows: &[Value], names: Option<&[Text]>) -> Result<()> {
        names.into_iter().try_for_each(|names| self.header(names))?;
        let mut width = names.map(<[Text]>::len);
        for row in rows {
            self.row += 1;
            let Value::List(cells) = row else {
                let first = self.row == 1;
                let expected = if first { "a map or a list" } else { "a list, as the first is" };
                return Err(self.wrong_row(row, expected));
            };
            let found = cells.len();
            let width = *width.get_or_insert(cells.len());
            if found != width {
                return Err(self.fault(format_args!("its length is {found}, and must be {width}")));
            }
            self.record(cells.iter())?;
        }
        Ok(())
    }

    fn header(&mut self, names: &[Text]) -> Result<()> {
        let names: Vec<_> = names.iter().cloned().map(Value::Text).collect();
        self.record(names.iter())
    }

    fn record<'v>(&mut self, cells: impl ExactSizeIterator<Item = &'v Value>) -> Result<()> {
        let is_alone = cells.len() == 1;
        for (position, cell) in cells.enumerate() {
            self.csv.extend((position > 0).then_some(char::from(self.delimiter)));
            self.cell(cell, is_alone)?;
        }
        room::push_text(&mut self.csv, self.line_end)
    }

    fn cell(&mut self, cell: &Value, is_alone: bool) -> Result<()> {
        match cell {
            Value::Nothing => {
                // An empty line would be skipped by whoever reads it.
                let unmarked = if is_alone { r#""""# } else { "" };
                room::push_text(&mut self.csv, self.missing.as_deref().unwrap_or(unmarked))
            }
            Value::Text(text) if self.escapes_formulas && text.starts_with(FORMULA_STARTS) => {
                self.field(&format!("'{text}"), is_alone)
            }
            Value::Text(text) => self.field(text, is_alone),
            Value::Bytes(bytes) => self.field(&BASE64.encode(bytes), is_alone),
            Value::Secret(secret) => {
                let name = secret.to_string();
                Err(self.fault(format_args!("{} is never written as text", visible(&name))))
            }
            Value::List(_) | Value::Map(_) | Value::Module(_) => {
                let kind = cell.type_name();
                Err(self
                    .refusal(cell, &format!("a cell cannot be a {kind}; use json_encode on it")))
            }
            _ if cell.is_task() => Err(self.fault("a task is not data")),
            _ => self.field(&display(cell), is_alone),
        }
    }

    fn field(&mut self, text: &str, is_alone: bool) -> Result<()> {
        let is_first_line = is_alone && self.csv.is_empty();
        let is_ambiguous = self.missing.as_deref() == Some(text)
            || (is_first_line && is_misread_as_first_line(text));
        if !needs_quotes(text, self.delimiter) && !is_ambiguous {
            return room::push_text(&mut self.csv, text);
        }
        let quoted = ["\"", &text.replace('"', "\"\""), "\""];
        quoted.into_iter().try_for_each(|piece| room::push_text(&mut self.csv, piece))
    }

    fn wrong_row(&self, row: &Value, expected: &str) -> Error {
        self.refusal(row, &format!("it must be {expected}, got {}", row.type_name()))
    }

    /// The error for a value of the wrong shape. It also names a secret inside, which no other shape
    /// would get written.
    #[cold]
    fn refusal(&self, value: &Value, reason: &str) -> Error {
        match json::encode(value) {
            Err(secret @ Unwritable::Secret(_)) => self.fault(format_args!("{reason} ({secret})")),
            _ => self.fault(reason),
        }
    }

    #[cold]
    fn fault(&self, reason: impl fmt::Display) -> Error {
        Error::new(format!("csv_encode: row {}: {reason}", self.row))
    }
}

/// The empty text needs them, to be told from a missing value.
fn needs_quotes(text: &str, delimiter: u8) -> bool {
    text.is_empty() || text.bytes().any(|byte| [delimiter, b'"', b'\r', b'\n'].contains(&byte))
}
