//! The instruction loop.
//!
//! Only what is both common and short is done here: each arm tries the usual types inline, and
//! hands the rest to a function. The code, the position and the window stay in machine registers.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::hint::cold_path;

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::Registers;

use super::calls::{MAX_CALLERS, too_deep};
use super::cells::{captured, read_cell, write_cell};
use super::numbers::*;
use super::unwind::damaged;
use super::window::{Window, take_all};
use super::{Frame, Vm, access, iteration, patterns};
use crate::builtins::collections;
use crate::error::Result;
use crate::ops;
use crate::value::Value::{self, Float, Int};
use crate::value::{List, Map};

impl Vm<'_> {
    /// Runs from the current frame's position until it returns, or until anything fails.
    /// `floor` is the number of callers below the frame that entered this loop.
    pub(super) fn dispatch<const SIZE: usize>(&mut self, floor: usize) -> Result<Value> {
        let tables = self.tables;
        let mut code = self.frame.function.code.as_slice();
        let mut next = self.frame.next as usize;
        let mut r = Window::<SIZE>::at(&mut self.stack, self.frame.base);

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
                r = Window::at(&mut self.stack, self.frame.base);
                value
            }};
        }
        macro_rules! put {
            ($to:expr, $value:expr) => {{
                let value = Value::from($value);
                r[$to].set(value);
                continue;
            }};
        }
        macro_rules! jump_if {
            ($test:expr, $target:expr) => {
                if $test {
                    // Without a hint this becomes a conditional move, which stalls the next fetch.
                    cold_path();
                    next = $target as usize;
                }
            };
        }
        macro_rules! turn {
            ($target:expr) => {{
                attempt!(self.meter.step());
                next = $target as usize;
            }};
        }
        // Finishes the instruction if both operands are plain numbers and the result is one too.
        macro_rules! numbers {
            ($to:expr, $left:expr, $right:expr, $ints:expr, $floats:expr) => {
                match ($left, $right) {
                    (&Int(a), &Int(b)) if let Some(n) = $ints(a, b) => put!($to, n),
                    (&Float(a), &Float(b)) if let Some(n) = $floats(a.get(), b.get()) => {
                        put!($to, n)
                    }
                    (&Float(a), &Int(b)) if let Some(n) = $floats(a.get(), b as f64) => {
                        put!($to, n)
                    }
                    (&Int(a), &Float(b)) if let Some(n) = $floats(a as f64, b.get()) => {
                        put!($to, n)
                    }
                    _ => {}
                }
            };
        }
        macro_rules! binary {
            ($to:expr, $left:expr, $right:expr, $ints:expr, $floats:expr, $others:expr) => {{
                numbers!($to, &r[$left], &r[$right], $ints, $floats);
                cold_path();
                put!($to, attempt!($others(&r[$left], &r[$right])))
            }};
        }
        macro_rules! with_int {
            ($to:expr, $left:expr, $right:expr, $ints:expr, $floats:expr, $others:expr) => {{
                match r[$left] {
                    Int(a) if let Some(n) = $ints(a, i64::from($right)) => put!($to, n),
                    Float(a) if let Some(n) = $floats(a.get(), f64::from($right)) => put!($to, n),
                    _ => cold_path(),
                }
                put!($to, attempt!(against_int($others, &r[$left], $right)))
            }};
        }
        macro_rules! ordered {
            ($left:expr, $operator:tt, $right:expr, $order:pat) => {
                match (&r[$left], &r[$right]) {
                    (Int(a), Int(b)) => a $operator b,
                    (Float(a), Float(b)) => a.get() $operator b.get(),
                    (a, b) => matches!(attempt!(ops::compare(a, b)), Some($order)),
                }
            };
        }
        macro_rules! ordered_int {
            ($left:expr, $operator:tt, $right:expr, $order:pat) => {
                match &r[$left] {
                    &Int(a) => a $operator i64::from($right),
                    Float(a) => a.get() $operator f64::from($right),
                    a => matches!(attempt!(against_int(ops::compare, a, $right)), Some($order)),
                }
            };
        }
        macro_rules! call {
            ($function:expr, $first:expr, $to:expr) => {{
                let (function, caller) = ($function, self.frame);
                attempt!(self.meter.step());
                if self.callers.len() >= MAX_CALLERS {
                    attempt!(Err(too_deep()));
                }
                self.callers.push(Frame { next: next as u32, result: $to, ..caller });
                self.frame.function = function;
                self.frame.base = caller.base + usize::from($first);
                (code, next) = (&function.code, 0);
                r = Window::at(&mut self.stack, self.frame.base);
            }};
        }

        loop {
            let Some(instruction) = code.get(next) else { return Err(damaged()) };
            next += 1;
            match *instruction {
                Copy { to, from } => put!(to, r.source(from)),
                LoadUnbound { to } => put!(to, Value::Unbound),
                LoadNothing { to } => put!(to, Value::Nothing),
                LoadBool { to, value } => put!(to, value),
                LoadInt { to, value } => put!(to, i64::from(value)),
                LoadFloat { to, value } => put!(to, f64::from_le_bytes(value)),
                LoadText { to, text } => put!(to, tables.text(text).clone()),
                LoadConstant { to, constant } => put!(to, tables.constant(constant).clone()),
                LoadGlobal { to, global } => put!(to, tables.global(global).borrow().clone()),
                StoreGlobal { global, from } => {
                    tables.global(global).replace(r.source(from)).discard()
                }
                LoadCapture { to, capture } => put!(to, captured(&r[0], capture).clone()),
                LoadShared { to, capture } => put!(to, read_cell(captured(&r[0], capture))),
                StoreShared { capture, from } => {
                    let value = r.source(from);
                    write_cell(captured(&r[0], capture), value);
                }
                LoadCell { to, cell } => put!(to, read_cell(&r[cell])),
                StoreCell { cell, from } => {
                    let value = r.source(from);
                    write_cell(&r[cell], value);
                }

                Add { to, left, right } => {
                    numbers!(to, &r[left.register()], &r[right], i64::checked_add, add_floats);
                    outside!(self.add(to, left, right));
                }
                Subtract { to, left, right } => {
                    binary!(to, left, right, i64::checked_sub, subtract_floats, ops::subtract)
                }
                Multiply { to, left, right } => {
                    binary!(to, left, right, i64::checked_mul, multiply_floats, ops::multiply)
                }
                Divide { to, left, right } => {
                    binary!(to, left, right, divide_ints, divide_floats, ops::divide)
                }
                FloorDivide { to, left, right } => {
                    binary!(to, left, right, floor_divide_ints, never, ops::floor_divide)
                }
                Remainder { to, left, right } => {
                    binary!(to, left, right, remainder_of_ints, never, ops::remainder)
                }
                AddInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_add, add_floats, add_copy)
                }
                SubtractInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_sub, subtract_floats, ops::subtract)
                }
                MultiplyInt { to, left, right } => {
                    with_int!(to, left, right, i64::checked_mul, multiply_floats, ops::multiply)
                }
                FloorDivideInt { to, left, right } => {
                    with_int!(to, left, right, floor_divide_ints, never, ops::floor_divide)
                }
                RemainderInt { to, left, right } => {
                    with_int!(to, left, right, remainder_of_ints, never, ops::remainder)
                }
                Power { to, left, right } => put!(to, attempt!(ops::power(&r[left], &r[right]))),
                Negate { to, value } => put!(to, attempt!(ops::negate(&r[value]))),
                In { to, item, container } => {
                    put!(to, attempt!(ops::is_in(&r[item], &r[container])))
                }

                Jump { target } => next = target as usize,
                Loop { target } => turn!(target),
                JumpIf { value, when, target } => jump_if!(r[value].is_truthy() == when, target),
                JumpIfBound { value, when, target } => {
                    jump_if!(matches!(r[value], Value::Unbound) != when, target)
                }
                JumpIfNothing { value, when, target } => {
                    jump_if!(r[value].is_nothing() == when, target)
                }
                JumpIfEqual { left, right, when, target } => {
                    let equal = match (&r[left], &r[right]) {
                        (Int(a), Int(b)) => a == b,
                        (Value::Text(a), Value::Text(b)) => a == b,
                        (a, b) => attempt!(ops::equals(a, b)),
                    };
                    jump_if!(equal == when, target)
                }
                JumpIfEqualText { left, right, when, target } => {
                    let equal = match &r[left] {
                        Value::Text(a) => a == tables.text(right),
                        a => attempt!(ops::equals(a, &tables.text(right).clone().into())),
                    };
                    jump_if!(equal == when, target)
                }
                JumpIfEqualInt { left, right, when, target } => {
                    let equal = match &r[left] {
                        &Int(a) => a == i64::from(right),
                        a => attempt!(against_int(ops::equals, a, right)),
                    };
                    jump_if!(equal == when, target)
                }
                JumpIfLess { left, right, when, target } => {
                    jump_if!(ordered!(left, <, right, Less) == when, target)
                }
                JumpIfAtMost { left, right, when, target } => {
                    jump_if!(ordered!(left, <=, right, Less | Equal) == when, target)
                }
                JumpIfLessInt { left, right, when, target } => {
                    jump_if!(ordered_int!(left, <, right, Less) == when, target)
                }
                JumpIfAtMostInt { left, right, when, target } => {
                    jump_if!(ordered_int!(left, <=, right, Less | Equal) == when, target)
                }
                JumpIfGreaterInt { left, right, when, target } => {
                    jump_if!(ordered_int!(left, >, right, Greater) == when, target)
                }
                JumpIfAtLeastInt { left, right, when, target } => {
                    jump_if!(ordered_int!(left, >=, right, Greater | Equal) == when, target)
                }

                CountNext { next: counter, end, variable, target } => {
                    if let (&Int(number), &Int(end)) = (&r[counter], &r[end])
                        && number < end
                    {
                        r[counter].set(Int(number + 1));
                        r[variable].set(Int(number));
                        turn!(target);
                    }
                }
                RangeNext { bounds, variable, target } => {
                    if let Some(number) = iteration::next_in_range(r.run(bounds)) {
                        r[variable].set(Int(number));
                        turn!(target);
                    }
                }
                EachNext { collection, position, variable, target } => {
                    match iteration::next_item(&r[collection], &r[position]) {
                        Some((item, after)) => {
                            r[position].set(Int(after as i64));
                            r[variable].set(item);
                            turn!(target);
                        }
                        None => r[collection].set(Value::Nothing),
                    }
                }

                NewList { to, items } => put!(to, List::from(take_all(r.run(items)))),
                NewRecord { to, values, shape } => {
                    put!(to, Map::from_parts(tables.shape(shape).clone(), take_all(r.run(values))))
                }
                Concat { to, parts } => put!(to, attempt!(ops::concat(r.run(parts)))),

                GetIndex { to, object, index } => match access::find(&r[object], &r[index]) {
                    Some(item) => put!(to, item.clone()),
                    None => put!(to, attempt!(access::index(&r[object], &r[index]))),
                },
                GetItem { to, object, index } => match &r[object] {
                    Value::List(list) if let Some(item) = list.get(index as usize) => {
                        put!(to, item.clone())
                    }
                    other => put!(to, attempt!(against_int(access::index, other, index))),
                },
                GetField { to, object, field } => {
                    match access::find_field(&r[object], tables.literal(field)) {
                        Some(value) => put!(to, value.clone()),
                        None => put!(to, attempt!(access::field(&r[object], tables.text(field)))),
                    }
                }
                GetPath { to, path } => {
                    put!(to, attempt!(access::path(tables, self.frame.function, path, r.all())))
                }
                SetIndex { object, index, from } => {
                    let value = r.source(from);
                    if let Int(position) = r[index]
                        && let Value::List(list) = &mut r[object]
                        && let Some(item) =
                            list.get_mut().and_then(|it| it.get_mut(position as usize))
                    {
                        item.set(value);
                    } else {
                        outside!(self.set_index(object, index, value));
                    }
                }
                SetField { object, field, from } => {
                    let value = r.source(from);
                    if let Value::Map(map) = &mut r[object]
                        && let Some(position) = tables.literal(field).position_in(map)
                        && let Some(slot) = map.get_mut().and_then(|it| it.get_mut(position))
                    {
                        slot.set(value);
                    } else {
                        outside!(self.set_field(object, field, value));
                    }
                }
                Push { list, item } => {
                    let item = r.source(item);
                    if let Value::List(list) = &mut r[list]
                        && let Some(items) = list.get_mut()
                    {
                        items.push(item);
                    } else {
                        outside!(self.push(list, item));
                    }
                }
                Store { path, change, operands } => outside!(self.store(path, change, operands)),

                Length { to, value } => match &r[value] {
                    Value::List(list) => put!(to, list.len() as i64),
                    Value::Text(text) => put!(to, text.char_count() as i64),
                    other => put!(to, attempt!(collections::length(other))),
                },
                Sqrt { to, value } => match r[value] {
                    Float(number) => put!(to, number.get().sqrt()),
                    _ => put!(to, outside!(self.square_root(value))),
                },
                Contains { to, container, item } => match (&r[container], &r[item]) {
                    (Value::Map(map), Value::Text(key)) => put!(to, map.position(key).is_some()),
                    (container, item) => put!(to, attempt!(collections::contains(container, item))),
                },
                Get { to, container, key, default } => match (&r[container], &r[key]) {
                    (Value::Map(map), Value::Text(key)) => {
                        put!(to, map.get(key).unwrap_or(&r[default]).clone())
                    }
                    (container, key) => {
                        put!(to, attempt!(collections::get(container, key, &r[default])))
                    }
                },

                MatchList { value, length, or_more, target } => {
                    jump_if!(!patterns::is_list_of(&r[value], length, or_more), target)
                }
                MatchMap { value, target } => {
                    jump_if!(!matches!(r[value], Value::Map(_) | Value::Module(_)), target)
                }
                MatchKey { map, key, target } => {
                    jump_if!(!patterns::has_key(&r[map], tables.literal(key)), target)
                }
                MatchVariant { value, variant, target } => {
                    jump_if!(!attempt!(patterns::is_variant(&r[value], &r[variant])), target)
                }
                VariantField { to, value, variant, position, count } => {
                    put!(to, attempt!(patterns::field(&r[value], &r[variant], position, count)))
                }

                CallDirect { to, arguments, function } => {
                    call!(tables.function(function), arguments.start - 1, to)
                }
                Call { to, callee_and_arguments: all @ Registers { start, count } } => {
                    if let Value::Closure(closure) = &r[start] {
                        let function = tables.function(closure.function);
                        if function.parameters.len() + 1 != usize::from(count) {
                            self.frame.next = next as u32;
                            self.fit_arguments(function, all, &[])?;
                        }
                        call!(function, start, to)
                    } else {
                        put!(to, outside!(self.call_native_in(all, &[])))
                    }
                }
                CallNamed { to, callee_and_arguments: all, names } => {
                    let names = tables.shape(names).names();
                    if let Value::Closure(closure) = &r[all.start] {
                        let function = tables.function(closure.function);
                        self.frame.next = next as u32;
                        self.fit_arguments(function, all, names)?;
                        call!(function, all.start, to)
                    } else {
                        put!(to, outside!(self.call_native_in(all, names)))
                    }
                }
                CallBuiltin { to, arguments, builtin } => {
                    put!(to, outside!(self.call_pure_builtin(builtin, arguments)))
                }
                Return { from } => {
                    let value = r[from.register()].take();
                    r.clear(self.frame.function.registers);
                    if self.callers.len() <= floor {
                        return Ok(value);
                    }
                    let Some(caller) = self.callers.pop() else { return Err(damaged()) };
                    (self.frame.function, self.frame.base) = (caller.function, caller.base);
                    (code, next) = (&caller.function.code, caller.next as usize);
                    r = Window::at(&mut self.stack, caller.base);
                    r[caller.result].set(value);
                }

                NewCell { .. }
                | RangeStart { .. }
                | EachStart { .. }
                | ExtendList { .. }
                | NewClosure { .. }
                | NewConstructor { .. }
                | ListRest { .. }
                | CallEffect { .. }
                | Log { .. }
                | Import { .. }
                | Raise { .. }
                | Abort { .. }
                | EnterSandbox {}
                | EnterSandboxUnder { .. }
                | LeaveSandbox {} => outside!(self.perform_rare(instruction)),
            }
        }
    }
}
