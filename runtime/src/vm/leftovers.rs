//! Letting go of registers that nothing will read again.
//!
//! A finished temporary can still hold a list, which makes it look shared. Clearing each one would
//! tax every instruction, so they are cleared only when a write is about to copy something large.

use synsema_bytecode::code::Registers;

use super::Vm;
use crate::value::Value;

/// A value is seldom handed down further than this between its owner and the write.
const CALLERS_SWEPT: usize = 4;
/// Copying up to this many items is quicker than a sweep.
const FEW_ITEMS: usize = 8;
const FEW_BYTES: usize = 256;

/// Whether writing to this value would first copy much.
#[inline(always)]
pub(super) fn is_costly_to_write(value: &Value) -> bool {
    match value {
        Value::List(list) => list.is_shared() && list.len() > FEW_ITEMS,
        Value::Map(map) => map.is_shared() && map.len() > FEW_ITEMS,
        Value::Text(text) => text.is_shared() && text.len() > FEW_BYTES,
        Value::Bytes(bytes) => std::rc::Rc::strong_count(bytes) > 1 && bytes.len() > FEW_BYTES,
        _ => false,
    }
}

impl Vm<'_> {
    /// For an operation that would write to the first of its operands, if nothing else held it.
    #[inline]
    pub(super) fn spare_a_copy_of(&mut self, operands: Registers) {
        if self.registers(operands).first().is_some_and(is_costly_to_write) {
            self.release_leftovers();
        }
    }

    #[cold]
    pub(super) fn release_leftovers(&mut self) {
        // Whatever lies above the running frame belongs to no one, but may be a caller's leftover.
        let mut end = self.frame.end();
        let callers = self.callers.iter().skip(1).rev().take(CALLERS_SWEPT);
        let highest = callers.clone().map(|caller| caller.end()).max().unwrap_or(end);
        super::window::clear(self.stack.get_mut(end..highest).unwrap_or_default());
        for frame in std::iter::once(&self.frame).chain(callers) {
            let Some(liveness) = self.tables.liveness(frame.function) else { return };
            let live = liveness.before(frame.position(self.tables));
            let registers =
                self.stack.get_mut(frame.base()..end.min(frame.end())).unwrap_or_default();
            for (register, value) in registers.iter_mut().enumerate() {
                // A direct call leaves whatever was there in the closure's register.
                let is_stray = register == 0 && !value.is_task();
                if !value.is_scalar() && (is_stray || !live.contains(register)) {
                    value.take().discard();
                }
            }
            end = frame.base();
        }
    }
}
