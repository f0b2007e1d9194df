//! Finding known values in a text, in each spelling that a tool's output gives them.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Match, MatchKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{MAX_MASKED_BYTES, PLACEHOLDER, TooMuchToMask};

/// What `url_encode` escapes.
const URL_ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The most that all the spellings may add up to, since the automaton takes some 30 bytes for each.
const MAX_SPELLED_BYTES: usize = 2 * MAX_MASKED_BYTES;

/// A value with fewer characters than this is short.
const MIN_LONG_CHARACTERS: usize = 4;

/// Where a short value is removed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ShortValues {
    Anywhere,
    /// Only between characters that are neither letters nor digits. Otherwise a masked `1` would
    /// deface every price, and the gaps would give it away.
    StandingAlone,
}

/// A set of values, ready to be searched for. The default finds nothing.
#[derive(Clone, Default)]
pub(super) struct Finder {
    anywhere: Option<AhoCorasick>,
    standing_alone: Option<AhoCorasick>,
}

impl Finder {
    pub(super) fn new<'a>(
        values: impl IntoIterator<Item = &'a String>,
        short_values: ShortValues,
    ) -> Result<Self, TooMuchToMask> {
        let mut anywhere = BTreeSet::new();
        let mut standing_alone = BTreeSet::new();
        let mut spelled_bytes = 0;
        for value in values.into_iter().filter(|value| !value.is_empty()) {
            for spelling in spellings(value) {
                spelled_bytes += spelling.len();
                if spelled_bytes > MAX_SPELLED_BYTES {
                    return Err(TooMuchToMask);
                }
                let is_short = spelling.chars().count() < MIN_LONG_CHARACTERS;
                if is_short && short_values == ShortValues::StandingAlone {
                    standing_alone.insert(spelling);
                } else {
                    anywhere.insert(spelling);
                }
            }
        }
        Ok(Self {
            // One value may hold another, and then the whole of the longer one must go.
            anywhere: automaton(&anywhere, MatchKind::LeftmostLongest)?,
            // Only this kind can list overlapping matches, of which one may stand alone.
            standing_alone: automaton(&standing_alone, MatchKind::Standard)?,
        })
    }

    pub(super) fn remove_from(&self, text: &str) -> String {
        let text = match &self.anywhere {
            Some(values) => replace_matches(text, values.find_iter(text)),
            None => text.to_owned(),
        };
        let Some(values) = &self.standing_alone else { return text };
        let matches = values.find_overlapping_iter(&text);
        replace_matches(&text, matches.filter(|found| stands_alone(&text, found)))
    }
}

/// A value as it is, and as each of the language's encoders writes it.
fn spellings(value: &str) -> BTreeSet<String> {
    let mut spellings = BTreeSet::from([
        value.to_owned(),
        // A host's name is logged in lower case.
        value.to_lowercase(),
        utf8_percent_encode(value, URL_ENCODED).to_string(),
    ]);
    // JSON may be set into a JSON string, and any of these into a CSV cell.
    for escape in [inside_json, inside_ascii_json] {
        let once = escape(value);
        spellings.insert(escape(&once));
        spellings.insert(once.replace('"', "\"\""));
        spellings.insert(once);
    }
    spellings.insert(value.replace('"', "\"\""));
    spellings
}

fn inside_json(value: &str) -> String {
    let quoted = Value::from(value).to_string();
    quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned()
}

fn inside_ascii_json(value: &str) -> String {
    let mut escaped = String::new();
    for unit in inside_json(value).encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => escaped.push(byte.into()),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}

fn automaton(
    patterns: &BTreeSet<String>,
    match_kind: MatchKind,
) -> Result<Option<AhoCorasick>, TooMuchToMask> {
    if patterns.is_empty() {
        return Ok(None);
    }
    // The default for a few patterns is a table of up to a kilobyte for each of their bytes.
    let kind = Some(AhoCorasickKind::NoncontiguousNFA);
    match AhoCorasick::builder().kind(kind).match_kind(match_kind).build(patterns) {
        Ok(automaton) => Ok(Some(automaton)),
        Err(_) => Err(TooMuchToMask),
    }
}

fn stands_alone(text: &str, found: &Match) -> bool {
    let before = text.get(..found.start()).unwrap_or_default();
    let after = text.get(found.end()..).unwrap_or_default();
    !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
}

/// The matches come in the order of their ends. Those that overlap share one placeholder.
fn replace_matches(text: &str, matches: impl Iterator<Item = Match>) -> String {
    let mut redacted = String::new();
    let mut copied_up_to = 0;
    for found in matches {
        if let Some(kept) = text.get(copied_up_to..found.start()) {
            redacted.push_str(kept);
            redacted.push_str(PLACEHOLDER);
        }
        copied_up_to = found.end();
    }
    redacted.push_str(text.get(copied_up_to..).unwrap_or_default());
    redacted
}
