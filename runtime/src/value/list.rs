//! Lists: shared until written.

use std::ops::Deref;
use std::rc::Rc;

use super::Value;
use super::teardown::Values;

#[derive(Clone, Default)]
pub(crate) struct List(Rc<Values>);

impl List {
    /// The items for writing, copied first if the list is shared.
    #[inline]
    pub(crate) fn make_mut(&mut self) -> &mut Vec<Value> {
        &mut Rc::make_mut(&mut self.0).0
    }

    /// The items for writing, if nothing else holds the list.
    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> Option<&mut Vec<Value>> {
        Rc::get_mut(&mut self.0).map(|values| &mut values.0)
    }

    /// The items, copied only if the list is shared.
    pub(crate) fn into_vec(mut self) -> Vec<Value> {
        std::mem::take(self.make_mut())
    }

    pub(crate) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    /// Whether the two are one allocation.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        &self.0.0
    }
}

impl From<Vec<Value>> for List {
    #[inline]
    fn from(items: Vec<Value>) -> Self {
        Self(Rc::new(Values(items)))
    }
}

impl FromIterator<Value> for List {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}
