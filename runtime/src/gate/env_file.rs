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
        match line.split_once('=').and_then(|(left, right)| Some((key(left)?, value(right)))) {
            Some((key, value)) => drop(entries.insert(key.to_owned(), value.to_owned())),
            None if line.is_empty() || line.starts_with('#') => {}
            None => skipped(number),
        }
    }
    entries
}

fn key(left: &str) -> Option<&str> {
    let key = match left.trim_end().split_once(char::is_whitespace) {
        Some(("export", key)) => key.trim_start(),
        _ => left.trim_end(),
    };
    let is_name = key.starts_with(|first: char| !first.is_ascii_digit())
        && key.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
    is_name.then_some(key)
}

fn value(right: &str) -> &str {
    let inside = |quote| Some(right.trim_start().strip_prefix(quote)?.split_once(quote)?.0);
    inside('"').or_else(|| inside('\'')).unwrap_or_else(|| {
        let before = |comment| right.split_once(comment).map_or(right, |(value, _)| value);
        std::cmp::min_by_key(before(" #"), before("\t#"), |value| value.len()).trim()
    })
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
