//! The instruction loop.
//!
//! Only what is both common and short is done here. An arm that meets its usual types finishes the
//! instruction and goes on to the next. Otherwise it changes nothing and falls out of the `match`,
//! to [`Vm::perform`], which knows every case and every error. So little is live across a call that
//! the code, the position and the window stay in machine registers.

use std::hint::{black_box, cold_path};

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::Registers;

use super::calls::{MAX_CALLERS, too_deep};
use super::cells::{captured, read_cell, write_cell};
use super::linking::Entry;
use super::numbers::*;
use super::unwind::damaged;
use super::window::{Window, new_list, new_record};
use super::{Frame, Vm, access, iteration, paths, patterns};
use crate::error::Result;
use crate::value::Value::{self, Float, Int};

impl Vm<'_> {
    /// Runs from the current frame's position until it returns, or until anything fails.
    /// `floor` is the number of callers below the frame that entered this loop. That frame's result
    /// is left in its first register, which is quicker than returning it through memory.
    #[inline(never)]
    pub(super) fn dispatch<const SIZE: usize>(&mut self, floor: usize) -> Result<()> {
        let code = self.tables.code();
        let Some(mask) = code.len().checked_sub(1) else { return Err(damaged()) };
        // The position after the running instruction.
        let mut next = self.frame.next as usize;
        let mut r = Window::<SIZE>::at(&mut self.stack, self.frame.base());

        macro_rules! attempt {
            ($result:expr) => {
                match $result {
                    Ok(value) => value,
                    Err(error) => {
                        cold_path();
                        self.frame.next = next as u32;
                        return Err(error);
                    }
                }
            };
        }
        // For work that needs the whole machine, and may move the stack.
        macro_rules! outside {
            ($result:expr) => {{
                self.frame.next = next as u32;
                let value = $result?;
                r = Window::within(&mut self.stack, self.frame.base());
                value
            }};
        }

        // Each of the macros from here on ends the instruction when it succeeds.
        macro_rules! done {
            ($($work:expr)?) => {{
                $($work;)?
                // This emits nothing, but keeps the optimiser from giving the arms one shared
                // ending, which each would have to jump to.
                black_box(());
                continue;
            }};
        }
        macro_rules! put {
            ($to:expr, $value:expr) => {{
                let value = Value::from($value);
                done!(r[$to].set(value))
            }};
        }
        macro_rules! jump_if {
            ($test:expr, $target:expr) => {{
                if $test {
                    // This keeps it a branch, which the processor predicts and runs ahead of.
                    black_box(());
                    done!(next = $target as usize)
                }
                done!()
            }};
        }
        macro_rules! turn {
            ($target:expr) => {{
                attempt!(self.meter.step());
                done!(next = $target as usize)
            }};
        }
        macro_rules! arithmetic {
            ($to:expr, $left:expr, $right:expr, $ints:expr, $floats:expr) => {{
                let left: &Value = $left;
                let right: &Value = $right;
                if let (&Int(a), &Int(b)) = (left, right) {
                    if let Some(number) = $ints(a, b) {
                        put!($to, number)
                    }
                } else {
                    cold_path();
                    if let Some(number) = as_floats(left, right).and_then(|(a, b)| $floats(a, b)) {
                        put!($to, number)
                    }
                }
            }};
        }
        macro_rules! with_int {
            ($to:expr, $left:expr, $right:expr, $ints:expr, $floats:expr) => {
                if let Int(a) = r[$left] {
                    if let Some(number) = $ints(a, i64::from($right)) {
                        put!($to, number)
                    }
                } else {
                    cold_path();
                    if let Float(a) = r[$left]
                        && let Some(number) = $floats(a.get(), f64::from($right))
                    {
                        put!($to, number)
                    }
                }
            };
        }
        macro_rules! compare {
            ($left:ident $operator:tt $right:ident, $when:expr, $target:expr) => {{
                if let (Int(a), Int(b)) = (&r[$left], &r[$right]) {
                    jump_if!((a $operator b) == $when, $target)
                }
                cold_path();
                if let (Float(a), Float(b)) = (&r[$left], &r[$right]) {
                    jump_if!((a.get() $operator b.get()) == $when, $target)
                }
            }};
        }
        macro_rules! compare_int {
            ($left:ident $operator:tt $right:ident, $when:expr, $target:expr) => {{
                if let Int(a) = r[$left] {
                    jump_if!((a $operator i64::from($right)) == $when, $target)
                }
                cold_path();
                if let Float(a) = r[$left] {
                    jump_if!((a.get() $operator f64::from($right)) == $when, $target)
                }
            }};
        }
        macro_rules! call {
            ($entry:expr, $first:expr, $to:expr) => {{
                let Entry { function, start } = $entry;
                attempt!(self.meter.step());
                if self.callers.len() >= MAX_CALLERS {
                    attempt!(Err(too_deep()));
                }
                self.callers.push(Frame { next: next as u32, result: $to, ..self.frame });
                self.frame.function = function;
                self.frame.base += u32::from($first);
                next = start as usize;
                done!(r = Window::at(&mut self.stack, self.frame.base()))
            }};
        }

        loop {
            let Some(instruction) = code.get(next & mask) else { return Err(damaged()) };
            next = next.wrapping_add(1);
            match *instruction {
                Copy { to, from } => put!(to, r.source(from)),
                LoadUnbound { to } => put!(to, Value::Unbound),
                LoadNothing { to } => put!(to, Value::Nothing),
                LoadBool { to, value } => put!(to, value),
                LoadInt { to, value } => put!(to, i64::from(value)),
                LoadFloat { to, value } => put!(to, f64::from_le_bytes(value)),
                LoadText { to, text } => put!(to, self.tables.text(text).clone()),
                LoadConstant { to, constant } => put!(to, self.tables.constant(constant).clone()),
                LoadGlobal { to, global } => put!(to, self.tables.global(global).borrow().clone()),
                StoreGlobal { global, from } => {
                    done!(self.tables.global(global).replace(r.source(from)).discard())
                }
                LoadCapture { to, capture } => put!(to, captured(&r[0], capture).clone()),
                LoadShared { to, capture } => put!(to, read_cell(captured(&r[0], capture))),
                StoreShared { capture, from } => {
                    let value = r.source(from);
                    done!(write_cell(captured(&r[0], capture), value))
                }
                LoadCell { to, cell } => put!(to, read_cell(&r[cell])),
                StoreCell { cell, from } => {
                    let value = r.source(from);
                    done!(write_cell(&r[cell], value))
                }

                Add { to, left, right } => {
                    arithmetic!(to, &r[left.register()], &r[right], i64::checked_add, add_floats)
                }
                Subtract { to, left, right } => {
                    arithmetic!(to, &r[left], &r[right], i64::checked_sub, subtract_floats)
                }
                Multiply { to, left, right } => {
                    arithmetic!(to, &r[left], &r[right], i64::checked_mul, multiply_floats)
                }
                Divide { to, left, right } => {
                    arithmetic!(to, &r[left], &r[right], divide_ints, divide_floats)
                }
                FloorDivide { to, left, right } => {
                    arithmetic!(to, &r[left], &r[right], floor_divide_ints, never)
                }
                Remainder { to, left, right } => {
                    arithmetic!(to, &r[left], &r[right], remainder_of_ints, never)
                }
                AddInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_add, add_floats)
                }
                SubtractInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_sub, subtract_floats)
                }
                MultiplyInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_mul, multiply_floats)
                }
                FloorDivideInt { to, left, right } => {
                    with_int!(to, left, right, floor_divide_ints, never)
                }
                RemainderInt { to, left, right } => {
                    with_int!(to, left, right, remainder_of_ints, never)
                }
                Negate { to, value } => match r[value] {
                    Int(number) if let Some(negated) = number.checked_neg() => put!(to, negated),
                    Float(number) => put!(to, -number.get()),
                    _ => {}
                },

                Jump { target } => done!(next = target as usize),
                Loop { target } => turn!(target),
                JumpIf { value, when, target } => jump_if!(r[value].is_truthy() == when, target),
                JumpIfBound { value, when, target } => {
                    jump_if!(matches!(r[value], Value::Unbound) != when, target)
                }
                JumpIfNothing { value, when, target } => {
                    jump_if!(r[value].is_nothing() == when, target)
                }
                JumpIfEqual { left, right, when, target } => match (&r[left], &r[right]) {
                    (Int(a), Int(b)) => jump_if!((a == b) == when, target),
                    (Value::Text(a), Value::Text(b)) => jump_if!((a == b) == when, target),
                    _ => {}
                },
                JumpIfEqualText { left, right, when, target } => {
                    if let Value::Text(left) = &r[left] {
                        jump_if!((left == self.tables.text(right)) == when, target)
                    }
                }
                JumpIfLess { left, right, when, target } => compare!(left < right, when, target),
                JumpIfAtMost { left, right, when, target } => compare!(left <= right, when, target),
                JumpIfEqualInt { left, right, when, target } => {
                    compare_int!(left == right, when, target)
                }
                JumpIfLessInt { left, right, when, target } => {
                    compare_int!(left < right, when, target)
                }
                JumpIfAtMostInt { left, right, when, target } => {
                    compare_int!(left <= right, when, target)
                }
                JumpIfGreaterInt { left, right, when, target } => {
                    compare_int!(left > right, when, target)
                }
                JumpIfAtLeastInt { left, right, when, target } => {
                    compare_int!(left >= right, when, target)
                }

                RangeStart { bounds } if matches!(r.run(bounds), [Int(_), Int(_)]) => continue,
                CountNext { next: counter, end, variable, target } => {
                    if let Int(end) = r[end]
                        && let Int(counter) = &mut r[counter]
                        && *counter < end
                    {
                        let number = std::mem::replace(counter, *counter + 1);
                        r[variable].set(Int(number));
                        turn!(target)
                    }
                    continue;
                }
                RangeNext { bounds, variable, target } => {
                    let Some(number) = iteration::next_in_range(r.run(bounds)) else { continue };
                    r[variable].set(Int(number));
                    turn!(target)
                }
                EachNext { collection, position, variable, target } => {
                    let Some((item, after)) = iteration::next_item(&r[collection], &r[position])
                    else {
                        put!(collection, Value::Nothing)
                    };
                    r[position].set(Int(after as i64));
                    r[variable].set(item);
                    turn!(target)
                }

                NewList { to, items } => put!(to, new_list(r.run(items))),
                NewRecord { to, values, shape } => {
                    put!(to, new_record(self.tables.shape(shape), r.run(values)))
                }

                GetIndex { to, object, index } => {
                    if let Some(item) = access::find(&r[object], &r[index]) {
                        put!(to, item.clone())
                    }
                }
                GetNear { to, object, index, offset, subtracts } => {
                    let offset = if subtracts { -i64::from(offset) } else { offset.into() };
                    if let Int(index) = r[index]
                        && let Some(index) = index.checked_add(offset)
                        && let Some(item) = access::find(&r[object], &Int(index))
                    {
                        put!(to, item.clone())
                    }
                }
                GetNested { to, object, outer, inner } => {
                    if let Some(part) = access::find(&r[object], &r[outer])
                        && let Some(item) = access::find(part, &r[inner])
                    {
                        put!(to, item.clone())
                    }
                }
                GetItem { to, object, index } => {
                    if let Some(item) = access::find(&r[object], &Int(index.into())) {
                        put!(to, item.clone())
                    }
                }
                GetField { to, object, field } => {
                    if let Some(value) = access::find_field(&r[object], self.tables.literal(field))
                    {
                        put!(to, value.clone())
                    }
                }
                GetIndexField { to, object, index, field } => {
                    if let Some(part) = access::find(&r[object], &r[index])
                        && let Some(value) = access::find_field(part, self.tables.literal(field))
                    {
                        put!(to, value.clone())
                    }
                }
                GetFieldIndex { to, object, field, index } => {
                    if let Some(part) = access::find_field(&r[object], self.tables.literal(field))
                        && let Some(value) = access::find(part, &r[index])
                    {
                        put!(to, value.clone())
                    }
                }
                GetPath { to, path } => {
                    if let Some(value) = paths::read(self.tables, self.tables.path(path), &r) {
                        put!(to, value)
                    }
                }
                SetIndex { object, index, from } => {
                    if let Some(position) = access::position_of(&r[object], &r[index])
                        && r.put_inside(object, position, from)
                    {
                        done!()
                    }
                }
                SetField { object, field, from } => {
                    if let Value::Map(map) = &r[object]
                        && let Some(position) = self.tables.literal(field).position_in(map)
                        && r.put_inside(object, position, from)
                    {
                        done!()
                    }
                }
                Push { list, item } => {
                    let item = r.source(item);
                    if let Value::List(list) = &mut r[list]
                        && let Some(items) = list.get_mut()
                    {
                        done!(items.push(item))
                    }
                    done!(outside!(self.push(list, item)))
                }
                Store { path, change, operands } => {
                    let path = self.tables.path(path);
                    if attempt!(paths::write(self.tables, path, change, operands, &mut r)) {
                        continue;
                    }
                }
                StoreDifference { path, right } => {
                    let path = self.tables.path(path);
                    if attempt!(paths::subtract(self.tables, path, right.start, &mut r)) {
                        continue;
                    }
                }

                Length { to, value } => match &r[value] {
                    Value::List(list) => put!(to, list.len() as i64),
                    Value::Text(text) => put!(to, text.char_count() as i64),
                    _ => {}
                },
                Sqrt { to, value } if let Float(number) = r[value] => put!(to, number.get().sqrt()),
                Contains { to, container, item } => {
                    if let (Value::Map(map), Value::Text(key)) = (&r[container], &r[item]) {
                        put!(to, map.contains_key(key))
                    }
                }
                Get { to, container, key, default } => {
                    if let (Value::Map(map), Value::Text(key)) = (&r[container], &r[key]) {
                        put!(to, map.get(key).unwrap_or(&r[default]).clone())
                    }
                }

                MatchList { value, length, or_more, target } => {
                    jump_if!(!patterns::is_list_of(&r[value], length, or_more), target)
                }
                MatchMap { value, target } => {
                    jump_if!(!matches!(r[value], Value::Map(_) | Value::Module(_)), target)
                }
                MatchKey { map, key, target } => {
                    jump_if!(!patterns::has_key(&r[map], self.tables.literal(key)), target)
                }
                MatchTag { value, tag, target } => {
                    let found = access::find_field(&r[value], &self.tables.tag_key);
                    let is_match =
                        matches!(found, Some(Value::Text(it)) if it == self.tables.text(tag));
                    jump_if!(!is_match, target)
                }
                MatchVariant { value, variant, target } => {
                    jump_if!(!attempt!(patterns::is_variant(&r[value], &r[variant])), target)
                }
                VariantField { to, value, variant, position, count } => {
                    if let Some(fields) = patterns::fields(&r[value], &r[variant])
                        && fields.len() == usize::from(count)
                        && let Some(field) = fields.get(usize::from(position))
                    {
                        put!(to, field.clone())
                    }
                }

                CallDirect { to, arguments, function } => {
                    call!(self.tables.entry(function), arguments.start - 1, to)
                }
                Call { to, callee_and_arguments: all @ Registers { start, count } } => {
                    let Value::Closure(closure) = &r[start] else {
                        put!(to, outside!(self.call_native_in(all, &[])))
                    };
                    let entry = self.tables.entry(closure.function);
                    if entry.function.parameters.len() + 1 != usize::from(count) {
                        self.frame.next = next as u32;
                        self.fit_arguments(entry.function, all, &[])?;
                    }
                    call!(entry, start, to)
                }
                CallNamed { to, callee_and_arguments: all, names } => {
                    let names = self.tables.shape(names).names();
                    let Value::Closure(closure) = &r[all.start] else {
                        put!(to, outside!(self.call_native_in(all, names)))
                    };
                    let entry = self.tables.entry(closure.function);
                    self.frame.next = next as u32;
                    self.fit_arguments(entry.function, all, names)?;
                    call!(entry, all.start, to)
                }
                CallBuiltin { to, arguments, builtin } => {
                    put!(to, outside!(self.call_pure_builtin(builtin, arguments)))
                }
                Return { from } if self.callers.len() <= floor => {
                    let value = r[from.register()].take();
                    r[0].take().discard();
                    r.clear(self.frame.function.registers);
                    r[0].set(value);
                    return Ok(());
                }
                Return { from } => {
                    let value = r[from.register()].take();
                    r.clear(self.frame.function.registers);
                    let Some(caller) = self.callers.pop() else {
                        value.discard();
                        return Err(damaged());
                    };
                    self.frame.function = caller.function;
                    self.frame.base = caller.base;
                    r = Window::within(&mut self.stack, caller.base());
                    r[caller.result].set(value);
                    done!(next = caller.next as usize)
                }

                // A wildcard would cost every instruction a test of its range.
                Power { .. }
                | In { .. }
                | Concat { .. }
                | Sqrt { .. }
                | NewCell { .. }
                | RangeStart { .. }
                | EachStart { .. }
                | ExtendList { .. }
                | NewClosure { .. }
                | NewConstructor { .. }
                | ListRest { .. }
                | StoreCall { .. }
                | StoreConcat { .. }
                | StoreSum { .. }
                | CheckUpdate { .. }
                | CallEffect { .. }
                | Log { .. }
                | Import { .. }
                | Raise { .. }
                | Abort { .. }
                | CheckResult { .. }
                | EnterSandbox { .. }
                | EnterSandboxUnder { .. }
                | LeaveSandbox { .. } => {}
            }
            cold_path();
            outside!(self.perform());
            next = self.frame.next as usize;
        }
    }
}
