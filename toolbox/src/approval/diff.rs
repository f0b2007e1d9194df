//! How a file differs from an earlier version, line by line.
//!
//! Invariant: every line that is new is listed whole. Only unchanged lines are left out.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffOp, capture_diff_slices_deadline, group_diff_ops};

/// Unchanged lines on each side of a change.
const CONTEXT_LINES: usize = 3;

/// After this the search for the shortest diff gives up, and a longer one is shown.
const SEARCH_TIME: Duration = Duration::from_millis(200);

/// One line of a diff.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct DiffLine {
    /// `+` for a new line, `-` for one that is gone, and a blank for one that stays.
    pub sign: char,
    /// Its place in the new file, or in the old one if it is gone, from 1.
    pub number: usize,
    /// Its text, without the line end. A byte that is not UTF-8 is written as `\xff`.
    pub text: String,
}

/// The stretches that differ. There are none if only line ends or a byte order mark do.
pub(crate) fn hunks(old: &[u8], new: &[u8]) -> Vec<Vec<DiffLine>> {
    let old = lines(old);
    let new = lines(new);
    let old_texts = old.iter().map(|line| without_line_end(line));
    let new_texts = new.iter().map(|line| without_line_end(line));
    if old_texts.eq(new_texts) {
        return Vec::new();
    }
    let deadline = Instant::now() + SEARCH_TIME;
    let operations = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
    let groups = group_diff_ops(operations, CONTEXT_LINES);
    groups.iter().map(|group| hunk(group, &old, &new)).collect()
}

fn hunk(operations: &[DiffOp], old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    for change in operations.iter().flat_map(|operation| operation.iter_changes(old, new)) {
        let sign = match change.tag() {
            ChangeTag::Equal => ' ',
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
        };
        let index = change.new_index().or(change.old_index()).unwrap_or_default();
        let text = decode(without_line_end(change.value()));
        lines.push(DiffLine { sign, number: index + 1, text });
    }
    lines
}

/// Lines end where they do in a source, so code after a lone CR is not shown as part of a comment.
fn lines(file: &[u8]) -> Vec<&[u8]> {
    let body = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mut lines = Vec::new();
    let mut start = 0;
    for (offset, &byte) in body.iter().enumerate() {
        let is_lone_return = byte == b'\r' && body.get(offset + 1) != Some(&b'\n');
        let is_last = offset + 1 == body.len();
        if byte == b'\n' || is_lone_return || is_last {
            lines.extend(body.get(start..=offset));
            start = offset + 1;
        }
    }
    lines
}

fn without_line_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

fn decode(line: &[u8]) -> String {
    let mut text = String::new();
    for chunk in line.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&chunk.invalid().escape_ascii().to_string());
    }
    text
}
