//! Calling a tool: an exported task, with arguments that are data.

use synsema_bytecode::Program;
use synsema_bytecode::code::Register;

use super::{Budgets, Vm, with_machine};
use crate::builtins::{Decoder, call_with_names, encode_result};
use crate::error::{Cause, Error, Result};
use crate::gate::{FileChange, Gate};
use crate::value::Value;

/// What a [`call`] gave.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Returned {
    /// A text as it is, and any other value as JSON.
    pub output: String,
    /// Which of those it is.
    pub is_json: bool,
    /// The writes that are still staged, which the [`Supervisor`](crate::Supervisor) is to make.
    pub changes: Vec<FileChange>,
}

/// Runs a program's top level, and then a task that it exports. `arguments` is a JSON object, whose
/// members are bound by name.
pub fn call(
    program: &Program,
    gate: &mut Gate,
    budgets: Budgets,
    task: &str,
    arguments: &str,
) -> Result<Returned> {
    let mut returned = Returned::default();
    let outcome = with_machine(program, gate, budgets, |vm| {
        (returned.output, returned.is_json) = match &vm.call_export(task, arguments)? {
            Value::Text(text) => (text.to_string(), false),
            other => (
                encode_result(other).map_err(|fault| Error::new(format!("{task}: {fault}")))?,
                true,
            ),
        };
        Ok(())
    });
    outcome.result.map(|()| Returned { changes: gate.take_staged(), ..returned })
}

impl Vm<'_> {
    /// A result that the host refuses ends the test. Neither `try` nor `assert_error` can pass it off
    /// as an error that was expected.
    pub(super) fn check_result(&self, result: Register) -> Result<()> {
        let Some(check) = self.gate.result_check() else { return Ok(()) };
        let verdict = encode_result(self.register(result)).and_then(|json| check(&json));
        verdict.map_err(|fault| Cause::Fatal(format!("`@gives` does not hold: {fault}")).into())
    }

    fn call_export(&mut self, name: &str, arguments: &str) -> Result<Value> {
        let given = Decoder::new(false).decode(arguments).map_err(|fault| {
            Error::new(format!("the arguments are not JSON: {}", fault.describe(arguments, 1)))
        })?;
        let Some(given) = given.to_map() else { fail!("the arguments must be a JSON object") };
        self.run_top_level()?;
        match &self.tables.module(0).get(&name.into()) {
            Some(Value::Closure(task)) => call_with_names(self, task, &given, false),
            _ => fail!("the program exports no task named '{name}'"),
        }
    }
}
