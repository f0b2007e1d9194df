//! Ranges, drawn under the source that they point at.

use serde_json::Value;

/// The first line of a range in UTF-16, with a `^` under each of its characters and then a label.
/// An empty range or a bare position is a `↑`, and `…` says that the range goes on.
pub(super) fn draw(text: &str, range: &Value, label: &str) -> String {
    let start = range.get("start").unwrap_or(range);
    let end = range.get("end").unwrap_or(range);
    let number = |value: &Value| value.as_u64().unwrap_or(u64::MAX) as usize;
    let line = text.lines().nth(number(&start["line"])).unwrap_or_default();
    let column = |position: &Value| {
        let units = line.encode_utf16().take(number(&position["character"]));
        char::decode_utf16(units).count()
    };
    let marks = if start == end {
        "↑".to_owned()
    } else if start["line"] == end["line"] {
        "^".repeat(column(end) - column(start))
    } else {
        "^".repeat(line.chars().count() - column(start)) + "…"
    };
    let under = format!("{}{marks} {label}", " ".repeat(column(start)));
    format!("{:>2} | {line}\n   | {}\n", number(&start["line"]) + 1, under.trim_end())
}
