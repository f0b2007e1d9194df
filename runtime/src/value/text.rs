//! Text: shared, and indexed by character.
//!
//! A text of up to 24 bytes is one allocation. It works out its hash and its length in characters
//! when first asked, and marks where every sixteenth character starts once it is indexed, so that
//! indexing takes constant time in text that is not ASCII too.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::{Deref, Range};
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::fast::RandomState;

const CHARACTERS_PER_MARK: usize = 16;

#[derive(Clone)]
pub(crate) struct Text(Rc<Body>);

#[derive(Default)]
struct Body {
    string: CompactString,
    /// Zero until known.
    hash: Cell<u32>,
    /// Zero until known, and for a text too long for the field.
    characters: Cell<u32>,
    /// The byte offsets of the marked characters, as far as the text has been indexed.
    marks: OnceCell<Box<RefCell<Vec<usize>>>>,
}

thread_local! {
    /// Keys may be hostile, so the hash is seeded.
    static HASHER: RandomState = RandomState::default();
    /// Walking a text makes one text for each character; the ASCII ones are shared.
    static ASCII: [OnceCell<Text>; 128] = const { [const { OnceCell::new() }; 128] };
}

impl Text {
    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        &self.0.string
    }

    /// Whether the two are one allocation, as every use of one literal is.
    #[inline(always)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    #[inline]
    pub(crate) fn hash_code(&self) -> u64 {
        if self.0.hash.get() == 0 {
            self.0.hash.set(short_hash(self));
        }
        widen(self.0.hash.get())
    }

    /// What [`Text::hash_code`] would give for these characters.
    pub(crate) fn hash_code_of(text: &str) -> u64 {
        widen(short_hash(text))
    }

    /// The length in characters.
    #[inline(always)]
    pub(crate) fn char_count(&self) -> usize {
        match self.0.characters.get() {
            0 => self.count_characters(),
            known => known as usize,
        }
    }

    #[inline(never)]
    fn count_characters(&self) -> usize {
        let count = if self.is_ascii() { self.len() } else { self.chars().count() };
        self.0.characters.set(u32::try_from(count).unwrap_or(0));
        count
    }

    /// The characters in a range of positions, which is clamped to the text.
    #[inline(always)]
    pub(crate) fn char_slice(&self, range: Range<usize>) -> &str {
        let count = self.char_count();
        let text = self.as_str();
        let end = range.end.min(count);
        let start = range.start.min(end);
        if count == text.len() {
            text.get(start..end).unwrap_or_default()
        } else {
            self.walk_to(start..end)
        }
    }

    /// The characters in a range that lies inside a text which is not ASCII.
    #[inline(never)]
    fn walk_to(&self, range: Range<usize>) -> &str {
        let rest = self.get(self.offset_of(range.start)..).unwrap_or_default();
        if range.end == self.char_count() {
            return rest;
        }
        rest.get(..skip(rest, range.len())).unwrap_or_default()
    }

    /// Whether the piece occurs in the text.
    #[inline]
    pub(crate) fn includes(&self, piece: &str) -> bool {
        match *piece.as_bytes() {
            [byte] => memchr::memchr(byte, self.as_bytes()).is_some(),
            _ => self.contains(piece),
        }
    }

    /// The order by code point, which is that of the UTF-8. The first byte settles most pairs.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let left = self.as_bytes();
        let right = other.as_bytes();
        left.first().cmp(&right.first()).then_with(|| left.cmp(right))
    }

    /// The byte offset of a character, found from the mark before it.
    fn offset_of(&self, position: usize) -> usize {
        let wanted = position / CHARACTERS_PER_MARK;
        let mark = if wanted == 0 { 0 } else { self.mark(wanted) };
        mark + skip(self.get(mark..).unwrap_or_default(), position % CHARACTERS_PER_MARK)
    }

    /// Appending moves no character, so the marks outlast it.
    fn mark(&self, wanted: usize) -> usize {
        let mut marks = self.0.marks.get_or_init(|| Box::new(vec![0].into())).borrow_mut();
        while marks.len() <= wanted {
            let last = marks.last().copied().unwrap_or_default();
            marks.push(last + skip(self.get(last..).unwrap_or_default(), CHARACTERS_PER_MARK));
        }
        marks.get(wanted).copied().unwrap_or_default()
    }

    /// Appends in place, unless the text is shared.
    #[inline]
    pub(crate) fn push_str(&mut self, more: &str) {
        match Rc::get_mut(&mut self.0) {
            Some(body) => {
                body.string.push_str(more);
                body.hash.set(0);
                // Keeping the count spares a loop that appends and measures from counting afresh.
                if let known @ 1.. = body.characters.get() {
                    let count = known as usize + more.chars().count();
                    body.characters.set(u32::try_from(count).unwrap_or(0));
                }
            }
            None => {
                let mut string = CompactString::with_capacity(self.len() + more.len());
                string.push_str(self);
                string.push_str(more);
                *self = string.into();
            }
        }
    }
}

/// The byte length of the first `count` characters.
fn skip(text: &str, count: usize) -> usize {
    text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)
}

fn short_hash(text: &str) -> u32 {
    (HASHER.with(|hasher| hasher.hash_one(text.as_bytes())) as u32).max(1)
}

/// Hash tables read both ends of a 64-bit hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<CompactString> for Text {
    #[inline]
    fn from(string: CompactString) -> Self {
        Self(Rc::new(Body { string, ..Body::default() }))
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Self {
        let fresh = || Self::from(CompactString::new(text));
        match *text.as_bytes() {
            [byte] => ASCII.with(|all| {
                all.get(usize::from(byte))
                    .map_or_else(fresh, |slot| slot.get_or_init(fresh).clone())
            }),
            _ => fresh(),
        }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        CompactString::from(text).into()
    }
}

impl From<char> for Text {
    #[inline]
    fn from(character: char) -> Self {
        Self::from(&*character.encode_utf8(&mut [0; 4]))
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if self.is(other) {
            return true;
        }
        let ours = self.0.hash.get();
        let theirs = other.0.hash.get();
        if ours != theirs && ours != 0 && theirs != 0 {
            return false;
        }
        self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_code());
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_are_right_in_any_order_and_after_appending() {
        let mut text = Text::from("");
        for _ in 0..8 {
            text.push_str("añb🍞名前z-");
            let characters: Vec<char> = text.chars().collect();
            for start in (0..=characters.len()).rev() {
                for end in start..=characters.len() {
                    let expected: String = characters[start..end].iter().collect();
                    assert_eq!(text.char_slice(start..end), expected);
                }
            }
        }
    }

    #[test]
    fn appending_forgets_the_hash_and_keeps_the_count_right() {
        let mut text = Text::from("añ");
        assert_eq!((text.char_count(), text.hash_code()), (2, Text::hash_code_of("añ")));
        text.push_str("é!");
        assert_eq!((text.char_count(), text.hash_code()), (4, Text::hash_code_of("añé!")));
    }
}
