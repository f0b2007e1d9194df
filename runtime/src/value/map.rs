//! Maps: text keys in insertion order, shared until written.
//!
//! Invariant: a map has exactly one slot for each of its keys. The keys are shared on their own,
//! so every record from one literal or one `type` costs only its values.
//!
//! Removing a key from a large map leaves a gap in its slot, since moving the later entries would
//! make a loop of removals quadratic. Only the methods that speak of slots show the gaps.

use std::cell::OnceCell;
use std::rc::Rc;

use super::keys::MAX_UNINDEXED;
use super::teardown::Values;
use super::{Keys, Text, Value};

#[derive(Clone, Default)]
pub(crate) struct Map(Rc<Body>);

#[derive(Clone, Default)]
struct Body {
    keys: Rc<Keys>,
    /// A gap holds [`Value::Unbound`].
    slots: Values,
    gaps: Option<Box<Gaps>>,
}

/// The gaps of a map. They never outnumber its entries.
#[derive(Clone, Default)]
struct Gaps {
    count: usize,
    /// How many come before the first entry.
    leading: usize,
    /// The same entries with no gaps, kept from when they are first asked for until the next write.
    closed: OnceCell<Map>,
}

impl Map {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// A record that shares its keys. Values are cut or padded with `nothing` to fit them.
    #[inline]
    pub(crate) fn from_parts(keys: Rc<Keys>, mut values: Vec<Value>) -> Self {
        if values.len() != keys.names().len() {
            values.resize(keys.names().len(), Value::Nothing);
        }
        Self(Rc::new(Body { keys, slots: Values(values), gaps: None }))
    }

    pub(crate) fn len(&self) -> usize {
        self.slots().len() - self.0.gaps.as_ref().map_or(0, |gaps| gaps.count)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.slots().is_empty()
    }

    pub(crate) fn keys(&self) -> &[Text] {
        self.shape().names()
    }

    /// The keys, for building more records of this shape.
    pub(crate) fn shape(&self) -> &Rc<Keys> {
        &self.without_gaps().0.keys
    }

    /// Whether the map was built with these very keys, and has neither gained nor lost any.
    #[inline(always)]
    pub(crate) fn has_shape(&self, keys: &Rc<Keys>) -> bool {
        Rc::ptr_eq(&self.0.keys, keys)
    }

    pub(crate) fn values(&self) -> &[Value] {
        self.without_gaps().slots()
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> {
        self.keys().iter().zip(self.values())
    }

    #[inline]
    pub(crate) fn contains_key(&self, key: &Text) -> bool {
        self.slot_of(key).is_some()
    }

    #[inline]
    pub(crate) fn get(&self, key: &Text) -> Option<&Value> {
        self.slots().get(self.slot_of(key)?)
    }

    pub(crate) fn get_str(&self, key: &str) -> Option<&Value> {
        self.slots().get(self.0.keys.position_of_str(key)?)
    }

    /// A key's value for writing. The map is copied first if it is shared.
    pub(crate) fn get_mut(&mut self, key: &Text) -> Option<&mut Value> {
        let slot = self.slot_of(key)?;
        self.slots_mut().get_mut(slot)
    }

    /// Replaces the key's value, or adds the key last.
    pub(crate) fn insert(&mut self, key: impl Into<Text>, value: impl Into<Value>) {
        let key = key.into();
        let value = value.into();
        match self.get_mut(&key) {
            Some(slot) => slot.set(value),
            None => _ = self.push(key, value),
        }
    }

    /// Adds a key that is not there yet, and gives its slot.
    pub(crate) fn push(&mut self, key: Text, value: Value) -> usize {
        let body = self.make_mut();
        Rc::make_mut(&mut body.keys).push(key);
        body.slots.0.push(value);
        body.slots.0.len() - 1
    }

    /// Takes a key out; the others keep their order.
    pub(crate) fn remove(&mut self, key: &Text) -> Option<Value> {
        let slot = self.slot_of(key)?;
        let body = self.make_mut();
        let keys = Rc::make_mut(&mut body.keys);
        let slots = &mut body.slots.0;
        if slots.len() <= MAX_UNINDEXED {
            keys.remove(slot);
            return Some(slots.remove(slot));
        }
        keys.leave_gap(slot);
        let removed = std::mem::replace(slots.get_mut(slot)?, Value::Unbound);
        let gaps = body.gaps.get_or_insert_default();
        gaps.count += 1;
        gaps.leading += slots.iter().skip(gaps.leading).take_while(|slot| is_gap(slot)).count();
        if 2 * gaps.count > slots.len() {
            *self = self.close_gaps();
        }
        Some(removed)
    }

    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    #[inline]
    fn make_mut(&mut self) -> &mut Body {
        Rc::make_mut(&mut self.0).before_write()
    }

    #[inline]
    fn without_gaps(&self) -> &Self {
        match &self.0.gaps {
            None => self,
            Some(gaps) => gaps.closed.get_or_init(|| self.close_gaps()),
        }
    }

    #[cold]
    fn close_gaps(&self) -> Self {
        let mut closed = Self::new();
        for (key, value) in self.0.keys.names().iter().zip(self.slots()) {
            if !is_gap(value) {
                closed.push(key.clone(), value.clone());
            }
        }
        closed
    }
}

/// Access by slot, for the VM. A key's slot holds until a key is removed.
impl Map {
    #[inline(always)]
    pub(crate) fn slot_of(&self, key: &Text) -> Option<usize> {
        self.0.keys.position(key)
    }

    /// Whether the slot's key is this very allocation.
    #[inline(always)]
    pub(crate) fn is_slot_of(&self, slot: usize, key: &Text) -> bool {
        self.0.keys.names().get(slot).is_some_and(|name| name.is(key))
    }

    /// The key in a slot, unless that is a gap.
    #[inline]
    pub(crate) fn key_in(&self, slot: usize) -> Option<&Text> {
        if is_gap(self.slots().get(slot)?) {
            return None;
        }
        self.0.keys.names().get(slot)
    }

    /// The first key in this slot or a later one, and its slot.
    #[inline]
    pub(crate) fn key_from(&self, slot: usize) -> Option<(&Text, usize)> {
        let mut slot = slot.max(self.0.gaps.as_ref().map_or(0, |gaps| gaps.leading));
        while is_gap(self.slots().get(slot)?) {
            slot += 1;
        }
        Some((self.0.keys.names().get(slot)?, slot))
    }

    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Value] {
        &self.0.slots.0
    }

    /// The slots for writing, copied first if the map is shared.
    #[inline]
    pub(crate) fn slots_mut(&mut self) -> &mut [Value] {
        &mut self.make_mut().slots.0
    }

    /// The slots for writing, if nothing else holds the map.
    #[inline(always)]
    pub(crate) fn unshared_slots(&mut self) -> Option<&mut [Value]> {
        Some(&mut Rc::get_mut(&mut self.0)?.before_write().slots.0)
    }
}

impl Body {
    #[inline(always)]
    fn before_write(&mut self) -> &mut Self {
        #[cold]
        #[inline(never)]
        fn forget_closed(gaps: &mut Gaps) {
            gaps.closed.take();
        }
        if let Some(gaps) = &mut self.gaps {
            forget_closed(gaps);
        }
        self
    }
}

fn is_gap(slot: &Value) -> bool {
    matches!(slot, Value::Unbound)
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
    use proptest::prelude::*;

    use super::*;

    /// One key is empty, like the name that stands in a gap.
    fn key(number: usize) -> Text {
        "k".repeat(number).into()
    }

    fn number(value: &Value) -> i64 {
        let &Value::Int(number) = value else { panic!("a gap was shown") };
        number
    }

    fn assert_holds(map: &Map, expected: &[(usize, i64)]) {
        let entries: Vec<_> = map.iter().map(|(key, value)| (key.len(), number(value))).collect();
        assert_eq!(entries, expected);
        assert_eq!((map.len(), map.is_empty()), (expected.len(), expected.is_empty()));

        let walk = std::iter::successors(map.key_from(0), |(_, slot)| map.key_from(slot + 1));
        assert!(walk.map(|(key, _)| key).eq(map.keys()));

        for wanted in 0..KEYS {
            let value = expected.iter().find(|entry| entry.0 == wanted).map(|entry| entry.1);
            assert_eq!(map.get(&key(wanted)).map(number), value);
            assert_eq!(map.get_str(&key(wanted)).map(number), value);
        }
    }

    const KEYS: usize = 24;

    proptest! {
        #[test]
        fn a_map_agrees_with_a_list_of_pairs(
            changes in prop::collection::vec((0..KEYS, prop::bool::weighted(0.4)), 0..120),
        ) {
            let mut expected: Vec<(usize, i64)> = (0..KEYS).map(|number| (number, 0)).collect();
            let mut map: Map = (0..KEYS).map(|number| (key(number), Value::Int(0))).collect();
            for (turn, (changed, inserts)) in (1..).zip(changes) {
                // Every third turn, another holder must go on seeing the old entries.
                let earlier = (turn % 3 == 0).then(|| (map.clone(), expected.clone()));
                if inserts {
                    map.insert(key(changed), turn);
                    match expected.iter_mut().find(|entry| entry.0 == changed) {
                        Some(entry) => entry.1 = turn,
                        None => expected.push((changed, turn)),
                    }
                } else {
                    map.remove(&key(changed));
                    expected.retain(|entry| entry.0 != changed);
                }
                assert_holds(&map, &expected);
                if let Some((map, expected)) = earlier {
                    assert_holds(&map, &expected);
                }
            }
        }
    }
}
