//! Maps: text keys in insertion order, shared until written.
//!
//! Invariant: a map has exactly one value for each of its keys. The keys are shared on their own,
//! so every record from one literal or one `type` costs only its values.

use std::cell::Cell;
use std::rc::Rc;

use hashbrown::HashTable;

use super::teardown::Values;
use super::{Text, Value};

/// Up to this many keys are searched in order, which beats hashing.
const MAX_UNINDEXED: usize = 8;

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
    pub(crate) fn names(&self) -> &[Text] {
        &self.names
    }

    #[inline(always)]
    pub(crate) fn position(&self, key: &Text) -> Option<usize> {
        let guess = self.last_found.get();
        if self.names.get(guess).is_some_and(|name| name.is(key)) {
            return Some(guess);
        }
        self.search(key).inspect(|&position| self.last_found.set(position))
    }

    #[inline(never)]
    fn search(&self, key: &Text) -> Option<usize> {
        if self.index.is_empty() {
            let same = self.names.iter().position(|name| name.is(key));
            return same.or_else(|| self.names.iter().position(|name| **name == **key));
        }
        self.index.find(key.hash_code(), |&at| self.names.get(at) == Some(key)).copied()
    }

    fn position_of_str(&self, key: &str) -> Option<usize> {
        if self.index.is_empty() {
            return self.names.iter().position(|name| **name == *key);
        }
        let is_key = |&at: &usize| self.names.get(at).is_some_and(|name| **name == *key);
        self.index.find(Text::hash_code_of(key), is_key).copied()
    }

    /// Adds a key that is not there yet.
    fn push(&mut self, key: Text) {
        self.names.push(key);
        if self.names.len() > MAX_UNINDEXED {
            let hash_at = |&at: &usize| self.names.get(at).map_or(0, Text::hash_code);
            for at in self.index.len()..self.names.len() {
                self.index.insert_unique(hash_at(&at), at, hash_at);
            }
        }
    }

    fn remove(&mut self, position: usize) {
        self.names.remove(position);
        self.index.retain(|at| {
            let kept = *at != position;
            *at -= usize::from(*at > position);
            kept
        });
        if self.names.len() <= MAX_UNINDEXED {
            self.index.clear();
        }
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

#[derive(Clone, Default)]
pub(crate) struct Map(Rc<Body>);

#[derive(Clone, Default)]
struct Body {
    keys: Rc<Keys>,
    values: Values,
}

impl Map {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// A record that shares its keys. Values are cut or padded with `nothing` to fit them.
    #[inline]
    pub(crate) fn from_parts(keys: Rc<Keys>, mut values: Vec<Value>) -> Self {
        if values.len() != keys.names.len() {
            values.resize(keys.names.len(), Value::Nothing);
        }
        Self(Rc::new(Body { keys, values: Values(values) }))
    }

    pub(crate) fn len(&self) -> usize {
        self.values().len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values().is_empty()
    }

    #[inline(always)]
    pub(crate) fn keys(&self) -> &[Text] {
        &self.0.keys.names
    }

    /// The keys, for building more records of this shape.
    pub(crate) fn shape(&self) -> &Rc<Keys> {
        &self.0.keys
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> &[Value] {
        &self.0.values.0
    }

    /// The values for writing, copied first if the map is shared.
    #[inline]
    pub(crate) fn values_mut(&mut self) -> &mut [Value] {
        &mut Rc::make_mut(&mut self.0).values.0
    }

    /// The values for writing, if nothing else holds the map.
    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> Option<&mut [Value]> {
        Rc::get_mut(&mut self.0).map(|body| body.values.0.as_mut_slice())
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        self.keys().iter().zip(self.values())
    }

    #[inline]
    pub(crate) fn position(&self, key: &Text) -> Option<usize> {
        self.0.keys.position(key)
    }

    #[inline]
    pub(crate) fn get(&self, key: &Text) -> Option<&Value> {
        self.values().get(self.position(key)?)
    }

    pub(crate) fn get_str(&self, key: &str) -> Option<&Value> {
        self.values().get(self.0.keys.position_of_str(key)?)
    }

    /// Replaces the key's value, or adds the key last.
    pub(crate) fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        let key = key.into();
        let value = value.into();
        match self.position(&key).and_then(|at| self.values_mut().get_mut(at)) {
            Some(slot) => slot.set(value),
            None => _ = self.push(key, value),
        }
    }

    /// Adds a key that is not there yet, and gives its position.
    pub(crate) fn push(&mut self, key: Text, value: Value) -> usize {
        let body = Rc::make_mut(&mut self.0);
        Rc::make_mut(&mut body.keys).push(key);
        body.values.0.push(value);
        body.values.0.len() - 1
    }

    /// Takes a key out; the others keep their order.
    pub(crate) fn remove(&mut self, key: &Text) -> Option<Value> {
        let position = self.position(key)?;
        let body = Rc::make_mut(&mut self.0);
        Rc::make_mut(&mut body.keys).remove(position);
        Some(body.values.0.remove(position))
    }

    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

/// A repeated key keeps its first position and its last value.
impl<K: Into<Text>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let mut map = Self::new();
        for (key, value) in entries {
            map.insert(key, value);
        }
        map
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_as_the_index_comes_and_goes() {
        let key = |number: i64| Text::from(format!("key {number}"));
        let mut map: Map = (0..20).map(|number| (key(number), number.into())).collect();
        for removed in 0..20 {
            assert!(map.remove(&key(removed)).is_some());
            for number in 0..20 {
                let found = matches!(map.get(&key(number)), Some(&Value::Int(n)) if n == number);
                assert_eq!(found, number > removed);
                assert_eq!(map.get_str(&key(number)).is_some(), number > removed);
            }
        }
    }
}
