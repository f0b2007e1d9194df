//! Calls. One whose callee is certain gets an instruction of its own.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{self, Builtin, CollectionsBuiltin, MathBuiltin, SystemBuiltin};
use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::{Effect, Register, Registers};
use synsema_grammar::ast::{Argument, ExprId, ExprKind, Node, Quoted, StmtKind, Task};

use super::generator::{Generator, PENDING, Target, each_of};
use super::unit::push;
use crate::effects::host;
use crate::resolve::Meaning;

const PRINT: Builtin = Builtin::System(SystemBuiltin::Print);

impl<'a> Generator<'a> {
    pub(super) fn call(
        &mut self,
        callee: ExprId,
        arguments: &[Argument],
        piped: bool,
        target: Target,
    ) {
        let names = match names_of(arguments) {
            Ok(names) => names,
            Err(fault) => return self.raise(&fault),
        };
        match self.names.certain(callee) {
            Some(Meaning::Builtin(builtin)) if !builtin.entry().effects.is_empty() => {
                let effect = self.effect(builtin, arguments, &names);
                let arguments = self.arguments(arguments);
                self.produce(target, |to| CallEffect { to, arguments, effect });
            }
            Some(Meaning::Builtin(builtin))
                if names.is_empty() && builtin.entry().arity.allows(arguments.len()) =>
            {
                self.call_builtin(builtin, arguments, target);
            }
            _ if let Some((task, function)) = self.known_task(callee)
                && let Some(positions) = positions_in(task, arguments) =>
            {
                self.call_direct(task, function, arguments, &positions, target);
            }
            // A variant with no fields is a value, and cannot be called.
            _ if let Some(constructor) = self.known_constructor(callee)
                && constructor.fields.len() == arguments.len()
                && !arguments.is_empty()
                && names.is_empty() =>
            {
                self.construct(&constructor, arguments, target);
            }
            _ => self.call_value(callee, arguments, &names, piped, target),
        }
    }

    /// The builtin that an expression calls, and its arguments, if all go by position.
    pub(super) fn builtin_call(&self, expression: ExprId) -> Option<(Builtin, &'a [Argument])> {
        let ExprKind::Call { callee, arguments, .. } = &self.tree[expression].kind else {
            return None;
        };
        let Meaning::Builtin(builtin) = self.names.certain(*callee)? else { return None };
        arguments.iter().all(|argument| argument.name.is_none()).then_some((builtin, arguments))
    }

    pub(super) fn arguments(&mut self, arguments: &[Argument]) -> Registers {
        self.in_order(arguments, |this, argument, target| this.expression(argument.value, target))
    }

    fn call_builtin(&mut self, builtin: Builtin, arguments: &[Argument], target: Target) {
        use CollectionsBuiltin as Collections;
        match (builtin, arguments) {
            (Builtin::Collections(Collections::Length), [value]) => {
                let value = self.first_operand(value.value, target);
                self.produce(target, |to| Length { to, value });
            }
            (Builtin::Math(MathBuiltin::Sqrt), [value]) => {
                let value = self.first_operand(value.value, target);
                self.produce(target, |to| Sqrt { to, value });
            }
            (Builtin::Collections(Collections::Contains), [container, item]) => {
                let container = self.operand(container.value);
                let item = self.operand(item.value);
                self.produce(target, |to| Contains { to, container, item });
            }
            (Builtin::Collections(Collections::Get), [container, key, default @ ..]) => {
                let container = self.operand(container.value);
                let key = self.operand(key.value);
                let default = match default {
                    [default] => self.operand(default.value),
                    _ => {
                        let nothing = self.temporary();
                        self.deliver_nothing(Target::Temporary(nothing));
                        nothing
                    }
                };
                self.produce(target, |to| Get { to, container, key, default });
            }
            _ => {
                let arguments = self.arguments(arguments);
                self.produce(target, |to| CallBuiltin { to, arguments, builtin });
            }
        }
    }

    /// The file-level task that a name always means. Such a task captures nothing.
    fn known_task(&mut self, callee: ExprId) -> Option<(&'a Task, u32)> {
        let variable = &self.names[self.variable_named(callee)?];
        let definition =
            variable.definition.filter(|_| variable.is_file_level && !variable.is_rebound)?;
        let StmtKind::Task(task) = &self.tree[definition].kind else { return None };
        let function = self.names.function(Node::Stmt(definition))?;
        Some((task, self.builder.function(self.file_index, function)))
    }

    fn call_direct(
        &mut self,
        task: &Task,
        function: u32,
        given: &[Argument],
        positions: &[usize],
        target: Target,
    ) {
        // The callee's frame starts one register before its arguments.
        self.temporary();
        let arguments = self.temporaries(task.parameters.len());
        for (argument, &position) in given.iter().zip(positions) {
            let register = each_of(arguments).nth(position).unwrap_or_default();
            self.expression(argument.value, Target::Temporary(register));
        }
        for (position, to) in each_of(arguments).enumerate() {
            if given.len() < task.parameters.len() && !positions.contains(&position) {
                self.emit(LoadUnbound { to });
            }
        }
        self.produce(target, |to| CallDirect { to, arguments, function });
    }

    fn call_value(
        &mut self,
        callee: ExprId,
        arguments: &[Argument],
        names: &[&str],
        piped: bool,
        target: Target,
    ) {
        let callee_and_arguments = self.temporaries(1 + arguments.len());
        let values = std::iter::once(callee).chain(arguments.iter().map(|argument| argument.value));
        let mut order: Vec<_> = values.zip(each_of(callee_and_arguments)).collect();
        if let [callee, first, ..] = order.as_mut_slice()
            && piped
        {
            std::mem::swap(callee, first);
        }
        for (value, register) in order {
            self.expression(value, Target::Temporary(register));
        }
        self.refuse_a_false_builtin(callee, callee_and_arguments.start);
        if names.is_empty() {
            return self.produce(target, |to| Call { to, callee_and_arguments });
        }
        let names = self.builder.shape(names.iter().copied());
        self.produce(target, |to| CallNamed { to, callee_and_arguments, names });
    }

    /// A reviewer who reads `print(…)` must be able to trust that it is the builtin.
    fn refuse_a_false_builtin(&mut self, callee: ExprId, value: Register) {
        let ExprKind::Name(name) = &self.tree[callee].kind else { return };
        if !catalog::is_protected(name) {
            return;
        }
        // Tasks are never equal, but only the builtin itself displays like this.
        let left = self.temporary();
        let right = self.builder.text(&format!("builtin:{name}"));
        self.emit(Concat { to: left, parts: Registers { start: value, count: 1 } });
        let genuine = self.jump(JumpIfEqualText { left, right, when: true, target: PENDING });
        self.raise(&format!(
            "Cannot call `{name}`: it is a protected builtin, and is bound to another value here"
        ));
        self.land([genuine]);
    }

    /// Lists a direct effect of this function, with each scope that a literal gives.
    fn effect(&mut self, builtin: Builtin, arguments: &[Argument], names: &[&str]) -> u32 {
        let entry = builtin.entry();
        let literal = |parameter: &str| {
            let position = entry.parameters().position(|each| each.name == parameter)?;
            let by_name =
                |it: &&Argument| it.name.as_ref().is_some_and(|it| *it.text == *parameter);
            let by_position = arguments.get(position).filter(|argument| argument.name.is_none());
            let argument = by_position.or_else(|| arguments.iter().find(by_name))?;
            self.literal_text(argument.value).map(String::from)
        };
        let uses = entry.effects.iter().map(|it| {
            let scope = it.scope.and_then(literal);
            (it.capability, scope.and_then(|argument| annotated_scope(it.capability, argument)))
        });
        let uses = uses.collect();
        let names = self.builder.shape(names.iter().copied());
        push(&mut self.function.effects, Effect { builtin, names, uses })
    }

    pub(super) fn show(&mut self, value: ExprId, label: Option<&Quoted>, target: Target) {
        let arguments = self.temporaries(1 + usize::from(label.is_some()));
        if let Some(label) = label {
            self.text(&format!("[{}]", label.value), Target::Temporary(arguments.start));
        }
        self.expression(
            value,
            Target::Temporary(each_of(arguments).next_back().unwrap_or_default()),
        );
        let effect = self.effect(PRINT, &[], &[]);
        self.produce(target, |to| CallEffect { to, arguments, effect });
    }

    pub(super) fn log(&mut self, value: ExprId) {
        let value = self.operand(value);
        let effect = self.effect(PRINT, &[], &[]);
        self.emit(Log { value, effect });
    }
}

/// What a grant must cover, given the argument that decides it: of a URL, that is its host.
fn annotated_scope(capability: Capability, argument: String) -> Option<String> {
    match capability {
        Capability::Net => host(&argument, true),
        _ => Some(argument),
    }
}

/// The names of the last arguments, or why no callee could take them.
fn names_of(arguments: &[Argument]) -> Result<Vec<&str>, String> {
    let mut names = Vec::new();
    let mut seen = foldhash::HashSet::default();
    for argument in arguments.iter().skip_while(|argument| argument.name.is_none()) {
        let name =
            argument.name.as_ref().ok_or("a positional argument cannot follow a named one")?;
        if !seen.insert(&name.text) {
            return Err(format!("argument '{}' is given twice", name.text));
        }
        names.push(&*name.text);
    }
    Ok(names)
}

/// The parameter that each argument fills, unless the call is going to fail.
fn positions_in(task: &Task, arguments: &[Argument]) -> Option<Vec<usize>> {
    let mut filled = vec![false; task.parameters.len()];
    let mut positions = Vec::with_capacity(arguments.len());
    for (order, argument) in arguments.iter().enumerate() {
        let position = match &argument.name {
            Some(name) => task.parameters.iter().position(|each| each.name.text == name.text)?,
            None => order,
        };
        if std::mem::replace(filled.get_mut(position)?, true) {
            return None;
        }
        positions.push(position);
    }
    let mut parameters = task.parameters.iter().zip(filled);
    parameters.all(|(each, filled)| filled || each.default.is_some()).then_some(positions)
}
