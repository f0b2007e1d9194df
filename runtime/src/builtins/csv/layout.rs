//! Where the table in a text starts, and what parts its fields.
//!
//! Invariant: a line is passed over only if it is `sep=` or the option `skip` says so. What looks
//! like a title is reported, and never dropped.

use super::records::{Field, LINE_ENDS, Records, line_of};
use crate::error::Result;

/// How far below the first line a header is looked for.
const MAX_TITLE_LINES: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Layout<'t> {
    text: &'t str,
    /// The end of `text`, from the table's first line.
    table: &'t str,
    /// From the option, or else from a `sep=` line.
    declared_delimiter: Option<u8>,
}

/// A record that would make a better header than the first one.
pub(super) struct LowerHeader {
    pub(super) lines_above: usize,
    /// If so, it may as well be a row under a header that leaves columns unnamed.
    pub(super) has_numbers: bool,
}

impl<'t> Layout<'t> {
    pub(super) fn of(text: &'t str, delimiter: Option<u8>) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let (first_line, later_lines) = split_line(text);
        match sep_directive(first_line) {
            Some(declared) => {
                Self { text, table: later_lines, declared_delimiter: delimiter.or(Some(declared)) }
            }
            None => Self { text, table: text, declared_delimiter: delimiter },
        }
    }

    pub(super) fn skipping(mut self, lines: usize) -> Self {
        // No text has more lines than bytes.
        for _ in 0..lines.min(self.table.len()) {
            (_, self.table) = split_line(self.table);
        }
        self
    }

    pub(super) fn records(self) -> Records<'t> {
        let delimiter = self.declared_delimiter.unwrap_or_else(|| delimiter_of(self.table));
        Records::new(self.text, self.table, delimiter)
    }

    /// The line, from 1, on which the first record starts.
    pub(super) fn first_line(self) -> usize {
        line_of(self.text, self.table.trim_start_matches(LINE_ENDS))
    }

    /// Looks for a record with more filled cells than `first`, above rows that all have its width.
    #[cold]
    pub(super) fn lower_header(self, first: &[Field]) -> Option<LowerHeader> {
        let least_names = filled_cells(first).max(1) + 1;
        let mut names = Vec::new();
        for lines_above in 1..=MAX_TITLE_LINES {
            let mut records = self.skipping(lines_above).records();
            if matches!(records.read(&mut names), Ok(true))
                && filled_cells(&names) >= least_names
                && matches!(has_rows_of_width(records, names.len()), Ok(true))
            {
                let has_numbers = names.iter().any(|name| name.text.trim().parse::<f64>().is_ok());
                return Some(LowerHeader { lines_above, has_numbers });
            }
        }
        None
    }
}

/// Whether a reader would take this cell, alone on the first line, for more than one name.
pub(super) fn is_misread_as_first_line(cell: &str) -> bool {
    cell.contains([';', '\t']) || sep_directive(cell).is_some()
}

pub(super) fn filled_cells(fields: &[Field]) -> usize {
    fields.iter().filter(|field| !field.is_blank()).count()
}

pub(super) fn is_blank_line(fields: &[Field]) -> bool {
    matches!(fields, [only] if !only.is_quoted && only.text.trim_matches([' ', '\t']).is_empty())
}

fn has_rows_of_width(mut records: Records, width: usize) -> Result<bool> {
    let mut fields = Vec::new();
    let mut has_rows = false;
    while records.read(&mut fields)? {
        if fields.len() == width {
            has_rows = true;
        } else if !is_blank_line(&fields) {
            return Ok(false);
        }
    }
    Ok(has_rows)
}

/// The first line, and what follows its line end.
fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(text.find(LINE_ENDS).unwrap_or(text.len()));
    let rest = rest.strip_prefix('\r').unwrap_or(rest);
    (line, rest.strip_prefix('\n').unwrap_or(rest))
}

/// The delimiter that Excel's `sep=;` line names. A spreadsheet may pad the line to the table's width.
fn sep_directive(line: &str) -> Option<u8> {
    let (keyword, value) = line.split_once('=')?;
    let (&delimiter, padding) = value.as_bytes().split_first()?;
    let is_delimiter =
        delimiter != b'"' && (delimiter.is_ascii_punctuation() || delimiter == b'\t');
    let is_padding = padding.iter().all(|&byte| byte == delimiter || byte == b' ');
    if keyword.eq_ignore_ascii_case("sep") && is_delimiter && is_padding {
        return Some(delimiter);
    }
    None
}

/// A comma, unless the first record has none outside its quotes, and has semicolons or tabs.
fn delimiter_of(table: &str) -> u8 {
    let mut semicolons = 0_usize;
    let mut tabs = 0_usize;
    let mut is_quoted = false;
    // A quote opens at the start of a field, or again right after one that closed, as in `""`.
    let mut may_open_quote = true;
    for byte in table.trim_start_matches(LINE_ENDS).bytes() {
        match byte {
            b'"' if is_quoted || may_open_quote => {
                is_quoted = !is_quoted;
                continue;
            }
            _ if is_quoted => continue,
            b',' => return b',',
            b';' => semicolons += 1,
            b'\t' => tabs += 1,
            b'\r' | b'\n' => break,
            _ => {}
        }
        may_open_quote = matches!(byte, b';' | b'\t');
    }
    if semicolons > tabs {
        b';'
    } else if tabs > 0 {
        b'\t'
    } else {
        b','
    }
}
