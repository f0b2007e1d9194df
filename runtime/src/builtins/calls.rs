//! Assertions, errors and calls.

use std::rc::Rc;

use synsema_bytecode::catalog::CallsBuiltin;
use synsema_bytecode::code::{Function, Parameter, ParameterDefault};

use super::Args;
use crate::error::{Error, Result};
use crate::ops::{self, display};
use crate::value::{Closure, List, Map, Value};
use crate::vm::{Vm, name_of};

pub(super) fn call(builtin: CallsBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    let first = args.get(0);
    let second = args.get(1);
    match builtin {
        CallsBuiltin::Assert if first.is_truthy() => {}
        CallsBuiltin::Assert if second.is_nothing() => fail!("assertion failed"),
        CallsBuiltin::Assert => fail!("{}", display(second)),
        CallsBuiltin::AssertEq if ops::equals(first, second)? => {}
        CallsBuiltin::AssertEq => {
            fail!("{}expected {}, got {}", prefix(args), display(second), display(first))
        }
        CallsBuiltin::AssertNe if !ops::equals(first, second)? => {}
        CallsBuiltin::AssertNe => {
            fail!("{}expected values to differ, but both are {}", prefix(args), display(first))
        }
        CallsBuiltin::AssertError if !first.is_task() => return Err(args.mismatch(0, "a task")),
        CallsBuiltin::AssertError => match vm.call_back(first, []) {
            Ok(_) => fail!("expected an error, but none was raised"),
            Err(error) if error.catchable().is_some() => {}
            Err(error) => return Err(error),
        },
        CallsBuiltin::Raise => return Err(Error::new(&*display(first))),
        CallsBuiltin::Call | CallsBuiltin::CallTool => {
            return call_by_name(vm, args, builtin == CallsBuiltin::CallTool);
        }
        CallsBuiltin::ToolSpec => return tool_spec(vm.function_of(closure(args)?), args),
    }
    Ok(Value::Nothing)
}

fn prefix(args: &Args) -> String {
    match args.get(2) {
        Value::Nothing => String::new(),
        message => format!("{}: ", display(message)),
    }
}

fn closure<'a>(args: &'a Args) -> Result<&'a Rc<Closure>> {
    match args.get(0) {
        Value::Closure(closure) => Ok(closure),
        Value::Native(_) => Err(args.invalid(0, "must be a task of the program, not a builtin")),
        _ => Err(args.mismatch(0, "a task")),
    }
}

fn call_by_name(vm: &mut Vm, args: &Args, as_tool: bool) -> Result<Value> {
    let task = closure(args)?;
    let given = match args.get(1) {
        Value::Nothing => Map::new(),
        other => other.to_map().ok_or_else(|| args.mismatch(1, "a map of named arguments"))?,
    };
    call_with_names(vm, task, &given, as_tool)
}

/// Calls a task with arguments that are bound by name, and checked against their declared types.
pub(crate) fn call_with_names(
    vm: &mut Vm,
    task: &Rc<Closure>,
    given: &Map,
    as_tool: bool,
) -> Result<Value> {
    let function = vm.function_of(task);
    let is_parameter = |name: &str| function.parameters.iter().any(|each| each.name == name);
    if let Some(unknown) = given.keys().iter().find(|name| !is_parameter(name)) {
        fail!("{} got an unknown parameter '{unknown}'", name_of(function));
    }
    let bound = function.parameters.iter().map(|each| checked(function, each, given));
    let mut bound = bound.collect::<Result<Vec<_>>>()?;

    let outer_layers = vm.gate.depth();
    if as_tool {
        vm.gate.enter_tool(&function.declarations)?;
    }
    let result = vm.enter(function, Value::Closure(Rc::clone(task)), &mut bound);
    vm.gate.leave_to(outer_layers);
    result
}

/// A parameter's argument, which must have its declared type.
fn checked(function: &Function, parameter: &Parameter, given: &Map) -> Result<Value> {
    let task = name_of(function);
    let Parameter { name, declared_type, default } = parameter;
    match (given.get_str(name), declared_type) {
        (None, _) if *default != ParameterDefault::None => Ok(Value::Unbound),
        (None, None) => Ok(Value::Nothing),
        (None, Some(_)) => fail!("{task}: missing '{name}'"),
        (Some(Value::Nothing), _) if *default == ParameterDefault::Nothing => Ok(Value::Nothing),
        (Some(value), Some(declared)) if !has_type(value, declared) => {
            fail!("{task}: '{name}' must be {declared}, got {}", value.type_name())
        }
        (Some(value), _) => Ok(value.clone()),
    }
}

fn has_type(value: &Value, declared: &str) -> bool {
    match (value, declared) {
        (Value::Secret(_), "text") | (Value::Decimal(_), "number") => true,
        _ => value.type_name() == declared,
    }
}

fn tool_spec(function: &Function, args: &Args) -> Result<Value> {
    let Some(name) = &function.name else {
        return Err(args.invalid(0, "must be a named task, not a lambda"));
    };
    let description = args.optional_text(1)?.unwrap_or_default();
    let signature = function.parameters.iter().map(|parameter| match &parameter.declared_type {
        Some(declared) => format!("{}: {declared}", parameter.name).into(),
        None => parameter.name.as_str().into(),
    });
    let optional = function.parameters.iter().filter(|it| it.default != ParameterDefault::None);
    let spec = [
        ("name", name.as_str().into()),
        ("describe", description.into()),
        ("params", signature.collect::<List>().into()),
        ("optional", optional.map(|it| it.name.as_str().into()).collect::<List>().into()),
    ];
    Ok(Map::from_iter(spec).into())
}
