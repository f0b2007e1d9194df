//! Calling one function for the items of one list, in order.
//!
//! An item that is not needed afterwards is moved into the call, so that a function which changes
//! it does not have to copy it.

use crate::builtins::Args;
use crate::error::Result;
use crate::value::{List, Value};
use crate::vm::Vm;

pub(crate) struct Walk<'v, 'p> {
    list: List,
    f: Value,
    vm: &'v mut Vm<'p>,
}

impl<'v, 'p> Walk<'v, 'p> {
    fn over(list: List, f: Value, vm: &'v mut Vm<'p>) -> Self {
        Self { list, f, vm }
    }

    /// Takes the list and the function from the first two arguments, in either order.
    pub(crate) fn from_arguments(args: &mut Args, vm: &'v mut Vm<'p>) -> Result<Self> {
        match (args.take(0), args.take(1)) {
            (Value::List(list), f) | (f, Value::List(list)) if f.is_task() => {
                Ok(Self::over(list, f, vm))
            }
            (first, second) => {
                let first = first.type_name();
                let second = second.type_name();
                fail!("{} takes a list and a task, got {first} and {second}", args.name())
            }
        }
    }

    pub(super) fn apply(mut self) -> Result<Value> {
        for item in self.list.make_mut() {
            let result = self.vm.call_back(&self.f, [item.take()])?;
            item.set(result);
        }
        Ok(self.list.into())
    }

    pub(super) fn apply_only(mut self, only: &Value) -> Result<Value> {
        for item in self.list.make_mut() {
            if passes(self.vm, only, item)? {
                let result = self.vm.call_back(&self.f, [item.take()])?;
                item.set(result);
            }
        }
        Ok(self.list.into())
    }

    pub(super) fn filter(self) -> Result<Value> {
        let mut kept = Vec::new();
        for item in self.list.iter() {
            if passes(self.vm, &self.f, item)? {
                kept.push(item.clone());
            }
        }
        Ok(kept.into())
    }

    pub(super) fn count(self) -> Result<Value> {
        let mut count = 0;
        for item in self.list.iter() {
            count += usize::from(passes(self.vm, &self.f, item)?);
        }
        Ok(count.into())
    }

    pub(super) fn reduce(self, start: Value) -> Result<Value> {
        let step = |total, item: &Value| self.vm.call_back(&self.f, [total, item.clone()]);
        self.list.iter().try_fold(start, step)
    }

    pub(super) fn find(mut self) -> Result<Value> {
        Ok(self.first_that_is(true)?.and_then(|at| self.list.get(at)).cloned().into())
    }

    /// The position of the first item for which the function's result has this truthiness.
    pub(super) fn first_that_is(&mut self, wanted: bool) -> Result<Option<usize>> {
        for (position, item) in self.list.iter().enumerate() {
            if passes(self.vm, &self.f, item)? == wanted {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// The items, and the function's result for each.
    pub(crate) fn keyed(self) -> Result<(Vec<Value>, Vec<Value>)> {
        let mut keys = Vec::with_capacity(self.list.len());
        for item in self.list.iter() {
            keys.push(self.vm.call_back(&self.f, [item.clone()])?);
        }
        Ok((self.list.into_vec(), keys))
    }
}

#[inline]
fn passes(vm: &mut Vm, predicate: &Value, item: &Value) -> Result<bool> {
    let result = vm.call_back(predicate, [item.clone()])?;
    let truth = result.is_truthy();
    result.discard();
    Ok(truth)
}
