//! Calls that leave the loop: builtins, constructors, and tasks that a builtin calls back.

use std::hint::cold_path;
use std::rc::Rc;

use synsema_bytecode::catalog::Builtin;
use synsema_bytecode::code::{Function, ParameterDefault, Registers};

use super::linking::Entry;
use super::unwind::damaged;
use super::window::{NARROW, WIDE, Window, clear, reserve, take_all};
use super::{Frame, Vm, arguments};
use crate::builtins::{self, Args};
use crate::error::{Error, Limit, Result};
use crate::gate::fiber::with_stack_room;
use crate::value::{Closure, Constructor, Map, Native, Text, Value};

/// How many task calls may be active at once.
const MAX_CALLS: usize = 3000;
/// The top level has a caller too, and is not a call.
pub(super) const MAX_CALLERS: usize = MAX_CALLS + 1;

/// Loops nested this deep fit any stack. Asking how much is left would cost start-up time.
const UNCHECKED_NESTING: usize = 3;
/// Room for one more loop and for any builtin that it calls, in a debug build too.
const RED_ZONE: usize = 768 * 1024;
const NEW_SEGMENT: usize = 16 * 1024 * 1024;

/// A builtin with up to this many arguments is called without allocating.
const FEW_ARGUMENTS: usize = 3;

#[cold]
pub(super) fn too_deep() -> Error {
    Error::new("maximum recursion depth exceeded")
}

impl<'p> Vm<'p> {
    /// Calls a task, lambda or builtin as a callback: a task's surplus arguments are dropped.
    #[inline(always)]
    pub(crate) fn call_back<const N: usize>(
        &mut self,
        callee: &Value,
        given: [Value; N],
    ) -> Result<Value> {
        if let Value::Closure(closure) = callee
            && let entry = self.tables.entry(closure.function)
            && entry.function.parameters.len() == N
        {
            let base = self.frame.end();
            let mut r = Window::<NARROW>::at(&mut self.stack, base);
            r[0].set(Value::Closure(Rc::clone(closure)));
            (1..).zip(given).for_each(|(parameter, argument)| r[parameter].set(argument));
            return self.run_above(entry);
        }
        cold_path();
        self.call_back_any(callee, &mut { given })
    }

    #[inline(never)]
    fn call_back_any(&mut self, callee: &Value, given: &mut [Value]) -> Result<Value> {
        let Value::Closure(closure) = callee else {
            self.meter.step()?;
            return self.nested(|vm| vm.call_native(callee, given, &[]));
        };
        let function = self.function_of(closure);
        match given.get_mut(..function.parameters.len()) {
            Some(declared) => self.enter(function, callee.clone(), declared),
            None => {
                self.enter(function, callee.clone(), &mut arguments::bind(function, given, &[])?)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn function_of(&self, closure: &Closure) -> &'p Function {
        self.tables.function(closure.function)
    }

    /// Runs a function to its end, in a loop of its own, with one argument for each parameter.
    pub(crate) fn enter(
        &mut self,
        function: &'p Function,
        closure: Value,
        arguments: &mut [Value],
    ) -> Result<Value> {
        let base = self.frame.end();
        reserve(&mut self.stack, base + 1 + arguments.len());
        if let Some([first, parameters @ ..]) = self.stack.get_mut(base..) {
            first.set(closure);
            parameters.iter_mut().zip(arguments).for_each(|(to, from)| to.set(from.take()));
        }
        self.run_above(Entry { function, start: self.tables.start_of(function) })
    }

    /// Runs a function whose closure and arguments lie just above the running frame.
    #[inline(always)]
    fn run_above(&mut self, entry: Entry<'p>) -> Result<Value> {
        let base = self.frame.end();
        self.meter.step()?;
        if self.callers.len() >= MAX_CALLERS {
            return Err(too_deep());
        }
        let Frame { function: caller, base: caller_base, next, .. } = self.frame;
        self.callers.push(Frame { function: caller, base: caller_base, next, result: 0 });
        self.frame.function = entry.function;
        self.frame.base = base as u32;
        self.frame.next = entry.start;
        let ended = self.nested(Self::run_frame);
        self.callers.pop();
        self.frame.function = caller;
        self.frame.base = caller_base;
        self.frame.next = next;
        ended?;
        Ok(self.stack.get_mut(base).ok_or_else(damaged)?.take())
    }

    #[inline(always)]
    fn run_frame(&mut self) -> Result<()> {
        let floor = self.callers.len();
        loop {
            let stopped = if self.tables.is_wide {
                self.dispatch::<WIDE>(floor)
            } else {
                self.dispatch::<NARROW>(floor)
            };
            match stopped {
                Ok(()) => return Ok(()),
                Err(error) => self.unwind(error, floor)?,
            }
        }
    }

    /// Runs work that uses the native stack, which grows if it must.
    #[inline(always)]
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nesting += 1;
        let result =
            if self.nesting <= UNCHECKED_NESTING { work(self) } else { self.deeply_nested(work) };
        self.nesting -= 1;
        result
    }

    #[inline(never)]
    fn deeply_nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting > 2 * MAX_CALLERS {
            return Err(too_deep());
        }
        with_stack_room(RED_ZONE, NEW_SEGMENT, || work(self)).map_err(|_| Limit::Memory)?
    }

    /// Puts a call's arguments in the order of the parameters, and marks those left out.
    #[inline(never)]
    pub(super) fn fit_arguments(
        &mut self,
        function: &Function,
        callee_and_arguments: Registers,
        names: &[Text],
    ) -> Result<()> {
        let given = after_the_first(callee_and_arguments);
        let first = self.frame.base() + usize::from(given.start);
        if let Some(omitted) = function.parameters.get(given.count.into()..)
            && names.is_empty()
            && omitted.iter().all(|parameter| parameter.default != ParameterDefault::None)
        {
            let omitted = first + usize::from(given.count)..first + function.parameters.len();
            reserve(&mut self.stack, omitted.end);
            self.stack.get_mut(omitted).into_iter().flatten().for_each(|it| it.set(Value::Unbound));
            return Ok(());
        }
        let bound = arguments::bind(function, self.registers(given), names)?;
        reserve(&mut self.stack, first + bound.len());
        self.stack.iter_mut().skip(first).zip(bound).for_each(|(to, from)| to.set(from));
        Ok(())
    }

    /// Calls the first of the registers, which is no closure, with the rest.
    #[inline(never)]
    pub(super) fn call_native_in(&mut self, all: Registers, names: &[Text]) -> Result<Value> {
        self.meter.step()?;
        let callee = self.register_mut(all.start).take();
        if let Value::Native(native) = &callee
            && let Native::Constructor(constructor) = &**native
        {
            return construct(constructor, self.registers(after_the_first(all)), names);
        }
        self.with_arguments(after_the_first(all), |vm, given| vm.call_native(&callee, given, names))
    }

    /// Calls a builtin whose count of arguments the verifier has checked.
    #[inline(never)]
    pub(super) fn call_pure_builtin(
        &mut self,
        builtin: Builtin,
        given: Registers,
    ) -> Result<Value> {
        self.meter.step()?;
        // Only lists and maps are reused, and a long text is often sliced.
        if builtin.reuses_first_argument() && self.register(given.start).as_text().is_none() {
            self.spare_a_copy_of(given);
        }
        let registers = self.registers(given);
        if let Some(result) = builtins::call_in_place(builtin, registers) {
            clear(registers);
            return result;
        }
        self.with_arguments(given, |vm, given| {
            builtins::call(builtin, vm, &mut Args::new(builtin, given, &[]))
        })
    }

    /// Moves arguments off the stack, which a callback may move or overwrite.
    #[inline(always)]
    pub(super) fn with_arguments(
        &mut self,
        given: Registers,
        call: impl FnOnce(&mut Self, &mut [Value]) -> Result<Value>,
    ) -> Result<Value> {
        let registers = self.registers(given);
        if registers.len() > FEW_ARGUMENTS {
            let mut many = take_all(registers);
            return call(self, &mut many);
        }
        let mut few = [const { Value::Nothing }; FEW_ARGUMENTS];
        few.iter_mut().zip(registers).for_each(|(to, from)| to.set(from.take()));
        let result = call(self, few.get_mut(..given.count.into()).unwrap_or_default());
        few.into_iter().for_each(Value::discard);
        result
    }

    fn call_native(
        &mut self,
        callee: &Value,
        given: &mut [Value],
        names: &[Text],
    ) -> Result<Value> {
        let Value::Native(native) = callee else {
            fail!("Cannot call a value of type {}", callee.type_name())
        };
        match &**native {
            Native::Builtin(builtin) => self.call_builtin(*builtin, given, names),
            Native::Constructor(constructor) => construct(constructor, given, names),
            Native::Aggregate(aggregate) => builtins::call_aggregate(aggregate, given, names),
        }
    }

    /// Calls any builtin. The last arguments go by `names`.
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        given: &mut [Value],
        names: &[Text],
    ) -> Result<Value> {
        let entry = builtin.entry();
        if !entry.effects.is_empty() {
            self.tell_gate_the_site();
        }
        if names.is_empty() && entry.arity.allows(given.len()) {
            return builtins::call(builtin, self, &mut Args::new(builtin, given, &[]));
        }
        let (mut positional, named) = arguments::bind_builtin(entry, given, names)?;
        builtins::call(builtin, self, &mut Args::new(builtin, &mut positional, &named))
    }

    pub(super) fn tell_gate_the_site(&mut self) {
        let function = self.frame.function;
        if let Some(site) = function.sites.get(self.frame.position(self.tables)) {
            self.gate.set_site(self.tables.file_name(function), site.line);
        }
    }
}

fn after_the_first(registers: Registers) -> Registers {
    Registers { start: registers.start + 1, count: registers.count - 1 }
}

fn construct(constructor: &Constructor, given: &mut [Value], names: &[Text]) -> Result<Value> {
    let Constructor { name, keys, is_variant } = constructor;
    let fields = keys.names().len().saturating_sub(usize::from(*is_variant));
    if !names.is_empty() {
        fail!("{name} does not accept named arguments");
    }
    if given.len() != fields {
        fail!("{name} takes {}, got {}", arguments::counted(fields), given.len());
    }
    let mut values = Vec::with_capacity(keys.names().len());
    if *is_variant {
        values.push(name.clone().into());
    }
    values.extend(given.iter_mut().map(Value::take));
    Ok(Map::from_parts(Rc::clone(keys), values).into())
}
