//! The format of an env file.
//!
//! Invariant: `$NAME` is never expanded, since that would read a variable that no grant covers.
//! Whatever is not read as it was written draws a warning, which quotes nothing from the file.

use std::collections::HashMap;

use encoding_rs::UTF_8;

pub(super) type Entries = HashMap<String, String>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum Warning {
    #[error("skipped a line that is not `KEY=value`")]
    Malformed,
    #[error("skipped a value that cannot be decoded; save the file as UTF-8")]
    Undecodable,
    #[error("the value's quote is never closed, so it is read as part of the value")]
    UnclosedQuote,
    #[error("dropped the text after the value's closing quote")]
    TextAfterQuote,
}

/// Reads `KEY=value` lines. `warn` is given the number of the line that each warning is about.
pub(super) fn parse(bytes: &[u8], mut warn: impl FnMut(usize, Warning)) -> Entries {
    // A byte order mark overrides UTF-8.
    let (text, _, has_invalid_bytes) = UTF_8.decode(bytes);
    // A lone CR ends a line too, or one variable's value would hold the variables after it.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> = text.split('\n').collect();

    let mut entries = Entries::new();
    let mut unread = lines.as_slice();
    while let Some((line, later_lines)) = unread.split_first() {
        let number = lines.len() - later_lines.len();
        unread = later_lines;
        let line = line.trim_start();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let assignment = line.split_once('=').and_then(|(left, right)| Some((key(left)?, right)));
        let Some((key, right)) = assignment else {
            warn(number, Warning::Malformed);
            continue;
        };
        let value = value(right, &mut unread, |warning| warn(number, warning));
        if has_invalid_bytes && value.contains(char::REPLACEMENT_CHARACTER) {
            warn(number, Warning::Undecodable);
            // This line was meant to override any earlier one.
            entries.remove(key);
        } else {
            entries.insert(key.to_owned(), value);
        }
    }
    entries
}

/// The variables of an env file, for a fuzzer.
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub fn read_env_file(bytes: &[u8]) -> HashMap<String, String> {
    parse(bytes, |_, _| {})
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

/// The value that starts right of the `=`. One of several lines takes the rest from `unread`.
fn value(right: &str, unread: &mut &[&str], warn: impl FnOnce(Warning)) -> String {
    let mut characters = right.trim_start().chars();
    let Some(quote @ ('"' | '\'')) = characters.next() else { return unquoted(right).to_owned() };
    let inside = characters.as_str();

    let literal = inside.split_once(quote);
    // A backslash is ordinary in a value that is whole without escapes, such as `"C:\dir\"`.
    if let Some((value, after)) = literal
        && is_blank_or_comment(after)
    {
        return value.to_owned();
    }
    if let Some((value, lines_taken)) = escaped(inside, unread, quote) {
        *unread = unread.get(lines_taken..).unwrap_or_default();
        return value;
    }
    if let Some((value, _)) = literal {
        warn(Warning::TextAfterQuote);
        return value.to_owned();
    }
    warn(Warning::UnclosedQuote);
    unquoted(right).to_owned()
}

/// A value in which a backslash escapes the quote, and how many of the later lines it takes.
///
/// Its closing quote must end a line. Otherwise a forgotten quote would swallow every variable up
/// to the next quoted one.
fn escaped(first_line: &str, later_lines: &[&str], quote: char) -> Option<(String, usize)> {
    // As in a shell, two backslashes are one only between double quotes.
    let is_escapable = |next: char| next == quote || (next == '\\' && quote == '"');
    let mut value = String::new();
    for (lines_taken, line) in [first_line].iter().chain(later_lines).enumerate() {
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            let after = characters.as_str();
            if character == quote {
                return is_blank_or_comment(after).then_some((value, lines_taken));
            }
            if character == '\\' && after.starts_with(is_escapable) {
                value.extend(characters.next());
            } else {
                value.push(character);
            }
        }
        value.push('\n');
    }
    None
}

/// Whether the rest of a line says nothing. A `#` starts a comment only after a blank.
fn is_blank_or_comment(rest: &str) -> bool {
    let trimmed = rest.trim_start();
    trimmed.is_empty() || (trimmed.starts_with('#') && trimmed.len() < rest.len())
}

fn unquoted(right: &str) -> &str {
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

    fn read(file: impl AsRef<[u8]>) -> (Vec<String>, Vec<(usize, Warning)>) {
        let mut warnings = Vec::new();
        let entries = parse(file.as_ref(), |line, warning| warnings.push((line, warning)));
        let mut entries: Vec<_> =
            entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
        entries.sort();
        (entries, warnings)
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
        let warnings = [1, 3, 4, 5].map(|line| (line, Warning::Malformed));
        assert_eq!(
            read("words\n# A=1\n=1\nA B=1\nñ=1\nOK=1"),
            (vec!["OK:1".into()], warnings.into())
        );
    }

    #[test]
    fn a_backslash_escapes_a_quote_unless_the_value_is_whole_without() {
        for (written, value) in [
            (r#""say \"hi\"""#, r#"say "hi""#),
            (r##""\"#fff\" C:\\" # note"##, r##""#fff" C:\"##),
            (r"'it\'s \\ here'", r"it's \\ here"),
            (r#""C:\dir\""#, r"C:\dir\"),
            (r#""\\host\new\" # note"#, r"\\host\new\"),
        ] {
            let entries = vec![format!("A:{value}"), "B:2".into()];
            assert_eq!(read(format!("A={written}\nB=\"2\"")), (entries, vec![]), "{written}");
        }
    }

    #[test]
    fn a_quoted_value_may_take_several_lines() {
        let file = "A=\"one \n\n # two\nB=\\\"3\\\"\"\nwords\nC='x\ny' # note\n";
        for line_end in ["\n", "\r\n", "\r"] {
            let (entries, warnings) = read(file.replace('\n', line_end));
            assert_eq!(entries, ["A:one \n\n # two\nB=\"3\"", "C:x\ny"]);
            assert_eq!(warnings, [(5, Warning::Malformed)]);
        }
    }

    #[test]
    fn a_stray_quote_is_reported_and_swallows_no_variable() {
        let (entries, warnings) = read("A=\"open\nB=2\nC=\"3\" 4\n");
        assert_eq!(entries, ["A:\"open", "B:2", "C:3"]);
        assert_eq!(warnings, [(1, Warning::UnclosedQuote), (3, Warning::TextAfterQuote)]);
    }

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let file: Vec<u8> = "\u{feff}A=niño\r\n".encode_utf16().flat_map(to_bytes).collect();
            assert_eq!(read(file), (vec!["A:niño".into()], vec![]));
        }
    }

    #[test]
    fn only_a_value_that_cannot_be_decoded_is_left_unset() {
        let file = b"# a\xf1o\nA=old\nA=ni\xf1o\nB=2\n";
        assert_eq!(read(file), (vec!["B:2".into()], vec![(3, Warning::Undecodable)]));
    }
}
