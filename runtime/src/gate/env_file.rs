//! The format of an env file.
//!
//! Invariant: a value is the text on its line. Nothing is expanded, since `$NAME` would read a
//! variable that no grant covers.

use std::collections::HashMap;

pub(super) type Entries = HashMap<String, String>;

/// Reads `KEY=value` lines. `skipped` is told the number of each line that is malformed.
pub(super) fn parse(text: &str, mut skipped: impl FnMut(usize)) -> Entries {
    let mut entries = Entries::new();
    // A lone CR ends a line too, or one variable's value would hold the variables after it.
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (number, line) in (1..).zip(lines.map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some((left, right)) = line.split_once('=')
            && let Some(key) = key(left)
        {
            entries.insert(key.to_owned(), value(right).to_owned());
        } else {
            skipped(number);
        }
    }
    entries
}

/// The name in what is left of the `=`, if it is a valid one.
fn key(left: &str) -> Option<&str> {
    let left = left.trim_end();
    // A file that a shell also reads may start its lines with `export`.
    let key = match left.split_once(char::is_whitespace) {
        Some(("export", key)) => key.trim_start(),
        _ => left,
    };
    if key.chars().next()?.is_ascii_digit() {
        return None;
    }
    if !key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') {
        return None;
    }
    Some(key)
}

/// The value in what is right of the `=`.
fn value(right: &str) -> &str {
    for quote in ['"', '\''] {
        if let Some(after_quote) = right.trim_start().strip_prefix(quote)
            && let Some((quoted, _)) = after_quote.split_once(quote)
        {
            return quoted;
        }
    }
    // A `#` starts a comment only after a blank, so that a value may hold one.
    let mut value = right;
    for comment_start in [" #", "\t#"] {
        if let Some((before, _)) = value.split_once(comment_start) {
            value = before;
        }
    }
    value.trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> (Vec<String>, Vec<usize>) {
        let mut skipped = Vec::new();
        let entries = parse(text, |line| skipped.push(line));
        let mut entries: Vec<_> =
            entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
        entries.sort();
        (entries, skipped)
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let windows = "\u{feff}A=1\r\n\r\n\texport\tB\t=\t'two'\r\nC=3\t# note\r\n";
        assert_eq!(read(windows), (vec!["A:1".into(), "B:two".into(), "C:3".into()], vec![]));
    }

    #[test]
    fn a_lone_carriage_return_ends_a_value() {
        assert_eq!(read("A=1\rB=2\r").0, ["A:1", "B:2"]);
    }

    #[test]
    fn odd_values_are_kept_as_written() {
        let (entries, _) = read("A= # note\nB=#1\nC=\"open\nexport = 4");
        assert_eq!(entries, ["A:", "B:#1", "C:\"open", "export:4"]);
    }

    #[test]
    fn malformed_lines_are_reported_by_number() {
        assert_eq!(
            read("words\n# A=1\n=1\nA B=1\nñ=1\nOK=1"),
            (vec!["OK:1".into()], vec![1, 3, 4, 5])
        );
    }
}
