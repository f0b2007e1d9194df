//! The running function's registers.
//!
//! A window has a fixed size that is a power of two, so a masked register needs no bounds check.

use std::hint::cold_path;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

use synsema_bytecode::code::{MAX_REGISTERS, Register, Registers, Source};

use super::Vm;
use crate::value::{Keys, List, Map, Value};

/// The window of nearly every program.
pub(super) const NARROW: usize = 256;
/// The window of a program with a very large function, which costs more memory at the start.
pub(super) const WIDE: usize = MAX_REGISTERS;
/// How many registers a return looks at together.
const GROUP: usize = 4;

pub(super) struct Window<'a, const SIZE: usize>(&'a mut [Value; SIZE]);

impl<'a, const SIZE: usize> Window<'a, SIZE> {
    /// The window at `base`, growing the stack if it is too short.
    #[inline(always)]
    pub(super) fn at(stack: &'a mut Vec<Value>, base: usize) -> Self {
        if stack.len() < base + SIZE {
            Self::after_growing(stack, base)
        } else {
            Self::within(stack, base)
        }
    }

    #[cold]
    #[inline(never)]
    fn after_growing(stack: &'a mut Vec<Value>, base: usize) -> Self {
        reserve(stack, base + SIZE);
        Self::within(stack, base)
    }

    /// The window of a frame that has had one before.
    #[inline(always)]
    #[expect(
        clippy::expect_used,
        reason = "`at` has made room for it, and the stack never shrinks"
    )]
    pub(super) fn within(stack: &'a mut [Value], base: usize) -> Self {
        let window = stack.get_mut(base..base + SIZE).and_then(<[Value]>::first_chunk_mut);
        Self(window.expect("room for a window"))
    }

    #[inline(always)]
    pub(super) fn run(&mut self, registers: Registers) -> &mut [Value] {
        self.0.get_mut(registers.range()).unwrap_or_default()
    }

    /// The value, moved at its last use and otherwise copied.
    #[inline(always)]
    pub(super) fn source(&mut self, source: Source) -> Value {
        moved_or_copied(&mut self[source.register()], source)
    }

    /// Replaces one part of a list or map, or gives `false` if it is shared or has no such part.
    #[inline(always)]
    pub(super) fn put_inside(&mut self, object: Register, position: usize, from: Source) -> bool {
        let value = self.source(from);
        match self[object].parts_mut().and_then(|parts| parts.get_mut(position)) {
            Some(part) => {
                part.set(value);
                true
            }
            None => {
                cold_path();
                self[from.register()].set(value);
                false
            }
        }
    }

    /// Lets go of what a finished frame holds. Most frames hold only scalars, so the search for
    /// anything else takes several registers at a time, and may look past the frame's end.
    #[inline(always)]
    pub(super) fn clear(&mut self, count: Register) {
        let mut left = usize::from(count);
        for group in self.0.as_chunks::<GROUP>().0 {
            if !group.iter().all(Value::is_scalar) {
                cold_path();
                return clear(self.run(Registers { start: 0, count }));
            }
            if left <= GROUP {
                return;
            }
            left -= GROUP;
        }
    }
}

#[inline(always)]
fn moved_or_copied(value: &mut Value, source: Source) -> Value {
    if value.is_scalar() {
        return value.clone();
    }
    cold_path();
    if source.is_last_use() { value.take() } else { value.clone() }
}

#[inline(never)]
pub(super) fn new_list(items: &mut [Value]) -> List {
    take_all(items).into()
}

#[inline(never)]
pub(super) fn new_record(keys: &Rc<Keys>, values: &mut [Value]) -> Map {
    Map::from_parts(Rc::clone(keys), take_all(values))
}

#[inline(never)]
pub(super) fn clear(registers: &mut [Value]) {
    for register in registers {
        if !register.is_scalar() {
            register.take().discard();
        }
    }
}

#[inline(always)]
pub(super) fn reserve(stack: &mut Vec<Value>, length: usize) {
    #[cold]
    fn grow(stack: &mut Vec<Value>, length: usize) {
        stack.resize(length + NARROW / 4, Value::Nothing);
    }
    if stack.len() < length {
        grow(stack, length);
    }
}

/// Moves the values out, for a new list, record or closure.
#[inline(always)]
pub(super) fn take_all(registers: &mut [Value]) -> Vec<Value> {
    registers.iter_mut().map(Value::take).collect()
}

#[expect(clippy::indexing_slicing, reason = "the mask keeps the index inside the array")]
impl<const SIZE: usize> Index<Register> for Window<'_, SIZE> {
    type Output = Value;

    #[inline(always)]
    fn index(&self, register: Register) -> &Value {
        &self.0[usize::from(register) & (SIZE - 1)]
    }
}

#[expect(clippy::indexing_slicing, reason = "the mask keeps the index inside the array")]
impl<const SIZE: usize> IndexMut<Register> for Window<'_, SIZE> {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Value {
        &mut self.0[usize::from(register) & (SIZE - 1)]
    }
}

/// Outside the loop, a register is reached through the machine.
#[expect(clippy::indexing_slicing, reason = "a verified register lies inside its frame's window")]
impl Vm<'_> {
    #[inline]
    pub(super) fn register(&self, register: Register) -> &Value {
        &self.stack[self.frame.base() + usize::from(register)]
    }

    #[inline]
    pub(super) fn register_mut(&mut self, register: Register) -> &mut Value {
        &mut self.stack[self.frame.base() + usize::from(register)]
    }

    #[inline]
    pub(super) fn source(&mut self, source: Source) -> Value {
        moved_or_copied(self.register_mut(source.register()), source)
    }

    #[inline]
    pub(super) fn registers(&mut self, registers: Registers) -> &mut [Value] {
        &mut self.stack[self.frame.base()..][registers.range()]
    }
}
