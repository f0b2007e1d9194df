//! Guessing which name was meant.

/// A guess reads every candidate, so a file gets only this many and its cost stays linear.
const MAX_GUESSES: usize = 100;

/// Longer names are not compared, since a comparison costs the product of the two lengths.
const MAX_NAME_BYTES: usize = 64;

/// The guesses that one file has used.
#[derive(Default)]
pub(super) struct Guesses(usize);

impl Guesses {
    /// The candidate most like `name`, if it differs in no more than a third of the letters.
    pub(super) fn nearest<'a>(
        &mut self,
        name: &str,
        candidates: impl Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if name.len() > MAX_NAME_BYTES || !self.take() {
            return None;
        }
        let tolerance = name.len() / 3;
        let name = name.to_lowercase();
        let alike = candidates.filter(|it| it.len().abs_diff(name.len()) <= tolerance);
        let scored = alike.map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it));
        scored.min().filter(|&(distance, _)| distance <= tolerance).map(|(_, it)| it)
    }

    /// Uses one guess, and tells whether there was one left.
    pub(super) fn take(&mut self) -> bool {
        self.0 += 1;
        self.0 <= MAX_GUESSES
    }
}
