//! The instructions that run too seldom, or take too long, to earn a place in the loop.

use std::rc::Rc;

use synsema_bytecode::code::Instruction::{self, *};

use super::change::check_update;
use super::unwind::damaged;
use super::window::take_all;
use super::{Vm, iteration, patterns};
use crate::error::{Cause, Error, Result};
use crate::ops;
use crate::value::{Closure, Constructor, Native, Value};

impl Vm<'_> {
    #[inline(never)]
    pub(super) fn perform_rare(&mut self, instruction: &Instruction) -> Result<()> {
        let tables = self.tables;
        let (to, value) = match *instruction {
            NewCell { variable } => {
                let value = self.register_mut(variable).take();
                (variable, Value::Cell(self.cells.new_cell(value)))
            }
            NewClosure { to, captures, function } => {
                let captures = take_all(self.registers(captures));
                let closure = Closure::new(function, tables.label(function).clone(), captures);
                (to, Value::Closure(Rc::new(closure)))
            }
            NewConstructor { to, name, shape, is_variant } => {
                let name = tables.text(name).clone();
                let keys = tables.shape(shape).clone();
                let constructor = Native::Constructor(Constructor { name, keys, is_variant });
                (to, Value::Native(Rc::new(constructor)))
            }
            ExtendList { list, items } => {
                let Value::List(mut whole) = self.register_mut(list).take() else {
                    return Err(damaged());
                };
                whole.make_mut().extend(self.registers(items).iter_mut().map(Value::take));
                (list, whole.into())
            }
            ListRest { to, list, before, after } => {
                (to, patterns::rest(self.register(list), before, after))
            }
            CheckUpdate { change, operands } => {
                return check_update(change, self.registers(operands));
            }
            RangeStart { bounds } => return iteration::check_range(self.registers(bounds)),
            EachStart { collection, position } => {
                iteration::check_collection(self.register_mut(collection))?;
                (position, Value::Int(0))
            }
            CallEffect { to, arguments, effect } => {
                let effect =
                    self.frame.function.effects.get(effect as usize).ok_or_else(damaged)?;
                let names = tables.shape(effect.names).names();
                self.meter.step()?;
                let call =
                    |vm: &mut Self, given: &mut _| vm.call_builtin(effect.builtin, given, names);
                (to, self.with_arguments(arguments, call)?)
            }
            Log { value, .. } => {
                self.tell_gate_the_site();
                let line = ops::display(self.register(value));
                return self.gate.log(&line);
            }
            CheckResult { value } => return self.check_result(value),
            Import { to, file } => (to, self.import(file)?),
            Raise { message } => return Err(Error::new(&*ops::display(self.register(message)))),
            Abort { message } => return Err(Cause::Fatal(tables.text(message).to_string()).into()),
            EnterSandbox {} => {
                return self.enter_sandbox(|vm| {
                    vm.gate.enter_sandbox();
                    Ok(())
                });
            }
            EnterSandboxUnder { map } => {
                let map = self.register(map).clone();
                return self.enter_sandbox(|vm| vm.gate.enter_sandbox_under(&map));
            }
            LeaveSandbox {} => {
                self.leave_sandbox();
                return Ok(());
            }
            _ => return Err(damaged()),
        };
        self.register_mut(to).set(value);
        Ok(())
    }

    fn import(&mut self, file: u32) -> Result<Value> {
        match self.loaded_module(file) {
            Some(module) => Ok(module),
            // No other item of `parallel_map` may see the module half made, or make it again.
            None => self.exclusively(|vm| vm.load_module(file)),
        }
    }

    fn loaded_module(&self, file: u32) -> Option<Value> {
        self.modules.get(file as usize)?.clone()
    }

    fn load_module(&mut self, file: u32) -> Result<Value> {
        // An earlier item may have loaded it while this one waited for its turn.
        if let Some(module) = self.loaded_module(file) {
            return Ok(module);
        }
        self.run_body(self.tables.top_level(file))?;
        let module = Value::Module(Rc::new(self.tables.module(file)));
        Ok(self.modules.get_mut(file as usize).ok_or_else(damaged)?.insert(module).clone())
    }
}
