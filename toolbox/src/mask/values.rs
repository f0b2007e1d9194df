//! Finding masked values where they recur.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{MASK, TooMuchToMask};

/// A value with fewer characters is removed only where it stands alone. Otherwise a masked `1`
/// would deface every price, and the gaps would give it away.
const MIN_EMBEDDED_CHARACTERS: usize = 4;

/// The masked values of one call, ready to be searched for.
#[derive(Clone)]
pub(crate) struct MaskedValues {
    long: AhoCorasick,
    short: AhoCorasick,
}

impl MaskedValues {
    pub(super) fn new(values: &BTreeSet<String>) -> Result<Self, TooMuchToMask> {
        let (long, short): (Vec<_>, Vec<_>) =
            values.iter().partition(|value| value.chars().count() >= MIN_EMBEDDED_CHARACTERS);
        let searcher = |values, kind| {
            // The default for a few values is a table of up to a kilobyte for each of their bytes.
            let automaton = Some(AhoCorasickKind::NoncontiguousNFA);
            let built = AhoCorasick::builder().kind(automaton).match_kind(kind).build(values);
            built.map_err(|_| TooMuchToMask)
        };
        let long = searcher(long, MatchKind::LeftmostLongest)?;
        Ok(Self { long, short: searcher(short, MatchKind::Standard)? })
    }

    pub(crate) fn remove_from(&self, text: &str) -> String {
        let text = blank(text, self.long.find_iter(text));
        let stands_alone = |found: &aho_corasick::Match| {
            let (before, after) = (text.get(..found.start()), text.get(found.end()..));
            !before.is_some_and(|it| it.ends_with(char::is_alphanumeric))
                && !after.is_some_and(|it| it.starts_with(char::is_alphanumeric))
        };
        blank(&text, self.short.find_overlapping_iter(&text).filter(stands_alone))
    }
}

/// The matches come in the order of their ends, and may overlap.
fn blank(text: &str, matches: impl Iterator<Item = aho_corasick::Match>) -> String {
    let (mut blanked, mut done) = (String::new(), 0);
    for found in matches {
        if let Some(kept) = text.get(done..found.start()) {
            blanked.extend([kept, MASK]);
        }
        done = found.end();
    }
    blanked + text.get(done..).unwrap_or_default()
}
