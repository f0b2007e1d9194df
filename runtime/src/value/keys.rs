//! The keys of a map, which many maps may share.

use std::cell::Cell;

use hashbrown::HashTable;

use super::Text;

/// Up to this many keys are searched in order, which beats hashing.
pub(super) const MAX_UNINDEXED: usize = 8;

/// Distinct keys, in order.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    names: Vec<Text>,
    /// Positions in `names`; empty while there are few.
    index: HashTable<usize>,
    /// Where the last search ended, since a key is often read and then written.
    last_found: Cell<usize>,
}

impl Keys {
    #[inline(always)]
    pub(crate) fn names(&self) -> &[Text] {
        &self.names
    }

    #[inline(always)]
    pub(crate) fn position(&self, key: &Text) -> Option<usize> {
        let guess = self.last_found.get();
        if self.names.get(guess).is_some_and(|name| name.is(key)) {
            return Some(guess);
        }
        self.search(key)
    }

    #[inline(never)]
    fn search(&self, key: &Text) -> Option<usize> {
        let position = if self.index.is_empty() {
            let same = self.names.iter().position(|name| name.is(key));
            same.or_else(|| self.names.iter().position(|name| name == key))?
        } else {
            *self.index.find(key.hash_code(), |&at| self.names.get(at) == Some(key))?
        };
        self.last_found.set(position);
        Some(position)
    }

    pub(super) fn position_of_str(&self, key: &str) -> Option<usize> {
        if self.index.is_empty() {
            return self.names.iter().position(|name| **name == *key);
        }
        let is_key = |&at: &usize| self.names.get(at).is_some_and(|name| **name == *key);
        self.index.find(Text::hash_code_of(key), is_key).copied()
    }

    /// Adds a key that is not there yet.
    pub(super) fn push(&mut self, key: Text) {
        let first_unindexed = if self.index.is_empty() { 0 } else { self.names.len() };
        self.names.push(key);
        if self.names.len() > MAX_UNINDEXED {
            let hash_at = |&at: &usize| self.names.get(at).map_or(0, Text::hash_code);
            for at in first_unindexed..self.names.len() {
                self.index.insert_unique(hash_at(&at), at, hash_at);
            }
        }
    }

    /// Removes one of at most [`MAX_UNINDEXED`] keys. The later ones move up.
    pub(super) fn remove(&mut self, position: usize) {
        self.names.remove(position);
    }

    /// Removes one of more than [`MAX_UNINDEXED`] keys, and leaves a gap so that no other moves.
    pub(super) fn leave_gap(&mut self, position: usize) {
        let Some(name) = self.names.get_mut(position) else { return };
        if let Ok(entry) = self.index.find_entry(name.hash_code(), |&at| at == position) {
            entry.remove();
        }
        // A guess is checked by address, and no key has the address of a new text.
        *name = Text::from("");
    }
}

/// A repeated key keeps its first position.
impl FromIterator<Text> for Keys {
    fn from_iter<I: IntoIterator<Item = Text>>(names: I) -> Self {
        let mut keys = Self::default();
        for name in names {
            if keys.position(&name).is_none() {
                keys.push(name);
            }
        }
        keys
    }
}
