//! Matching the arguments of a call to the parameters of a task or builtin.

use synsema_bytecode::catalog::Entry;
use synsema_bytecode::code::{Function, ParameterDefault};

use super::tables::name_of;
use super::window::take_all;
use crate::error::Result;
use crate::value::{Text, Value};

/// One value for each parameter. An omitted one is unbound, and the task fills in its default.
pub(super) fn bind(function: &Function, given: &mut [Value], names: &[Text]) -> Result<Vec<Value>> {
    let task = name_of(function);
    let parameters = &function.parameters;
    let (positional, named) = split(given, names);
    if positional.len() > parameters.len() {
        fail!("{task} takes at most {}, got {}", counted(parameters.len()), positional.len());
    }
    let mut bound = take_all(positional);
    bound.resize(parameters.len(), Value::Unbound);
    for (name, value) in named {
        let mut slots = parameters.iter().zip(&mut bound);
        let Some((_, slot)) = slots.find(|(parameter, _)| parameter.name == **name) else {
            fail!("{task} got an unknown parameter '{name}'")
        };
        fill(slot, value, task, name)?;
    }
    for (parameter, value) in parameters.iter().zip(&bound) {
        if matches!(value, Value::Unbound) && parameter.default == ParameterDefault::None {
            fail!("{task} is missing argument '{}'", parameter.name);
        }
    }
    Ok(bound)
}

/// A builtin's arguments at their positions, and those that go by name only.
type BuiltinArguments = (Vec<Value>, Vec<(Text, Value)>);

pub(super) fn bind_builtin(
    entry: &Entry,
    given: &mut [Value],
    names: &[Text],
) -> Result<BuiltinArguments> {
    let builtin = entry.name;
    let (positional, named) = split(given, names);
    if !names.is_empty() && !entry.parameters().any(|parameter| parameter.by_name) {
        fail!("{builtin} does not accept named arguments");
    }
    if !entry.arity.is_open() && positional.len() > entry.arity.most.into() {
        fail!(
            "{builtin} takes at most {}, got {}",
            counted(entry.arity.most.into()),
            positional.len()
        );
    }
    let mut bound = take_all(positional);
    let mut by_name_only = Vec::new();
    for (name, value) in named {
        let mut parameters = entry.parameters().enumerate();
        match parameters.find(|(_, parameter)| parameter.by_name && parameter.name == &**name) {
            None => fail!("{builtin} got an unknown parameter '{name}'"),
            Some((_, parameter)) if !parameter.by_position => {
                by_name_only.push((name.clone(), value))
            }
            Some((position, _)) => {
                bound.resize(bound.len().max(position + 1), Value::Unbound);
                if let Some(slot) = bound.get_mut(position) {
                    fill(slot, value, builtin, name)?;
                }
            }
        }
    }
    for (position, parameter) in entry.parameters().enumerate() {
        if parameter.required && matches!(bound.get(position), None | Some(Value::Unbound)) {
            fail!("{builtin} is missing argument '{}'", parameter.name);
        }
    }
    Ok((bound, by_name_only))
}

/// The positional arguments, and the last ones with their names.
fn split<'a>(
    given: &'a mut [Value],
    names: &'a [Text],
) -> (&'a mut [Value], impl Iterator<Item = (&'a Text, Value)>) {
    let (positional, named) = given.split_at_mut(given.len().saturating_sub(names.len()));
    (positional, names.iter().zip(named.iter_mut().map(Value::take)))
}

fn fill(slot: &mut Value, value: Value, callee: &str, name: &str) -> Result<()> {
    if !matches!(std::mem::replace(slot, value), Value::Unbound) {
        fail!("{callee} got argument '{name}' twice");
    }
    Ok(())
}

pub(super) fn counted(arguments: usize) -> String {
    format!("{arguments} argument{}", if arguments == 1 { "" } else { "s" })
}
