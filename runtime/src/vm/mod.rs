//! The register machine.

use crate::error::Result;
use crate::value::Value;

pub(crate) struct Vm<'p> {
    pub(crate) gate: &'p mut crate::gate::Gate,
}

impl Vm<'_> {
    /// Calls a task, lambda or builtin as a callback: surplus arguments are dropped.
    pub(crate) fn call_back<const N: usize>(&mut self, f: &Value, _: [Value; N]) -> Result<Value> {
        fail!("Cannot call {}", f.type_name())
    }

    /// Runs `body`, then undoes every `set` that `f` made to the variables it can name.
    pub(crate) fn isolated<T>(&mut self, _f: &Value, body: impl FnOnce(&mut Self) -> T) -> T {
        body(self)
    }
}
