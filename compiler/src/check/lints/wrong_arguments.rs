//! Calls whose arguments cannot be matched to the parameters.

use foldhash::{HashMap, HashSet};
use synsema_bytecode::catalog::Entry;
use synsema_grammar::ast::{Argument, ExprId, ExprKind, Name, Span, StmtKind, Task, Tree, Variant};

use super::Finding;
use super::suggest::Guesses;
use super::walk::Walk;
use crate::resolve::bound_name;

rule! {
    /// A call that is certain to fail: an argument is missing, surplus, unknown or given twice, or
    /// what is called is not a task.
    ///
    /// Only a callee that can mean nothing else is judged: a builtin, or a name that is bound once.
    ///
    /// ```synsema,wrong
    /// task price(loaves, each_costs)
    ///     give loaves * each_costs
    /// print(price(3))
    /// ```
    ///
    /// ```synsema,right
    /// task price(loaves, each_costs = 2)
    ///     give loaves * each_costs
    /// print(price(3))
    /// ```
    WRONG_ARGUMENTS = "wrong-arguments", program: Error, tool: Error
}

pub(super) const DEFINED_HERE: &str = "defined here";

impl Walk<'_> {
    pub(super) fn call(&mut self, call: ExprId, callee: ExprId, arguments: &[Argument]) {
        let is_plain = arguments.iter().all(|argument| argument.name.is_none());
        let disorder = if is_plain { None } else { out_of_order(self.tree, arguments) };
        let finding = disorder.or_else(|| match self.builtin(callee) {
            Some(builtin) => {
                let entry = builtin.entry();
                if is_plain && entry.arity.allows(arguments.len()) {
                    return None;
                }
                Signature::of_builtin(entry).judge(self.tree, call)
            }
            None => self.call_of_variable(call, callee),
        });
        finding.into_iter().for_each(|finding| self.report(finding));
    }

    fn call_of_variable(&self, call: ExprId, callee: ExprId) -> Option<Finding> {
        use ExprKind::{Bool, List, Map, Nothing, Number, Template, Text};
        let definition = &self.tree[self.only_definition(callee)?].kind;
        let (name, _) = bound_name(definition)?;
        let finding = match *definition {
            StmtKind::Task(ref task) if gives_each_by_position(self.tree, call, task) => {
                return None;
            }
            StmtKind::Let { value, exported: false, .. }
                if let Nothing | Bool(_) | Number(_) | Text(_) | Template(_) | List(_) | Map(_) =
                    self.tree[value].kind =>
            {
                wrong(self.tree[callee].span, format!("`{}` is not a task", name.text))
                    .help("rename the variable if it hides the task that you mean")
            }
            _ => Signature::of_definition(self.tree, definition)?.judge(self.tree, call)?,
        };
        Some(finding.secondary(name.span, DEFINED_HERE))
    }
}

/// The usual call, which needs no closer look.
fn gives_each_by_position(tree: &Tree, call: ExprId, task: &Task) -> bool {
    let ExprKind::Call { arguments, .. } = &tree[call].kind else { return false };
    arguments.len() == task.parameters.len() && arguments.iter().all(|it| it.name.is_none())
}

/// An argument that no callee could take.
fn out_of_order(tree: &Tree, arguments: &[Argument]) -> Option<Finding> {
    let mut seen = HashSet::default();
    arguments.iter().skip_while(|it| it.name.is_none()).find_map(|argument| match &argument.name {
        None => Some(
            wrong(tree[argument.value].span, "an argument by position follows a named one")
                .help("name it too, or move it before them"),
        ),
        Some(name) => (!seen.insert(&name.text)).then(|| given_twice(name)),
    })
}

/// What a callee takes.
pub(super) struct Signature<'a> {
    callee: &'a str,
    parameters: Vec<Parameter<'a>>,
    /// How many arguments may go by position.
    most: usize,
}

struct Parameter<'a> {
    name: &'a str,
    is_required: bool,
    by_name: bool,
}

impl<'a> Signature<'a> {
    fn of_builtin(entry: &Entry) -> Self {
        let parameters = entry.parameters().map(|it| Parameter {
            name: it.name,
            is_required: it.required,
            by_name: it.by_name,
        });
        let most = if entry.arity.is_open() { usize::MAX } else { entry.arity.most.into() };
        Self { callee: entry.name, parameters: parameters.collect(), most }
    }

    pub(super) fn of_definition(tree: &'a Tree, definition: &'a StmtKind) -> Option<Self> {
        match definition {
            StmtKind::Task(task) => {
                let parameters = task.parameters.iter().map(|it| (&it.name, it.default.is_none()));
                Some(Self::new(&task.name, parameters, true))
            }
            StmtKind::Type { name, fields, .. } => {
                Some(Self::new(name, fields.iter().map(|(field, _)| (field, true)), false))
            }
            // An importer can `set` an exported `let`.
            StmtKind::Let { name, value, exported: false } => {
                let ExprKind::Lambda { parameters, .. } = &tree[*value].kind else { return None };
                Some(Self::new(name, parameters.iter().map(|it| (it, true)), true))
            }
            _ => None,
        }
    }

    pub(super) fn of_variant(variant: &'a Variant) -> Option<Self> {
        let fields = variant.fields.iter().map(|field| (field, true));
        (!variant.fields.is_empty()).then(|| Self::new(&variant.name, fields, false))
    }

    /// Takes each parameter's name, and whether it is required.
    fn new(callee: &'a Name, names: impl Iterator<Item = (&'a Name, bool)>, by_name: bool) -> Self {
        let parameters: Vec<_> = names
            .map(|(name, is_required)| Parameter { name: &name.text, is_required, by_name })
            .collect();
        Self { callee: &callee.text, most: parameters.len(), parameters }
    }

    /// The first reason why a call of this callee fails.
    pub(super) fn judge(&self, tree: &Tree, call: ExprId) -> Option<Finding> {
        let ExprKind::Call { arguments, .. } = &tree[call].kind else { return None };
        let callee = self.callee;
        let most = self.most;
        let count = arguments.iter().take_while(|argument| argument.name.is_none()).count();
        if let Some(surplus) = arguments.get(most).filter(|_| count > most) {
            let plural = if most == 1 { "" } else { "s" };
            let message = format!("`{callee}` takes at most {most} argument{plural}, not {count}");
            return Some(wrong(tree[surplus.value].span, message).help(self.usage()));
        }
        let mut named: HashMap<&str, &Name> =
            arguments.iter().flat_map(|it| &it.name).map(|name| (&*name.text, name)).collect();
        let mut missing = None;
        for (position, parameter) in self.parameters.iter().enumerate() {
            // What follows a parameter that takes any number of arguments goes by name only.
            let is_filled = position < count && (most != usize::MAX || !parameter.by_name);
            match parameter.by_name.then(|| named.remove(parameter.name)).flatten() {
                Some(name) if is_filled => return Some(given_twice(name)),
                None if !is_filled && parameter.is_required => {
                    missing = missing.or(Some(parameter))
                }
                _ => {}
            }
        }
        if let Some(unknown) = named.into_values().min_by_key(|name| name.span) {
            return Some(self.unknown_parameter(unknown));
        }
        let message = format!("`{callee}` is missing its argument `{}`", missing?.name);
        Some(wrong(tree[call].span, message).help(self.usage()))
    }

    fn unknown_parameter(&self, name: &Name) -> Finding {
        let callee = self.callee;
        let given = &*name.text;
        if self.parameters.iter().any(|parameter| parameter.name == given) {
            return wrong(name.span, format!("`{callee}` takes `{given}` by position only"))
                .help(self.usage());
        }
        let names = self.parameters.iter().filter(|it| it.by_name).map(|it| it.name);
        wrong(name.span, format!("`{callee}` has no parameter `{given}`"))
            .help(self.usage())
            .suggest(Guesses::default().nearest(given, names))
    }

    fn usage(&self) -> String {
        let spell =
            |it: &Parameter| format!("{}{}", it.name, if it.is_required { "" } else { "?" });
        let parameters: Vec<_> = self.parameters.iter().map(spell).collect();
        format!("call it as `{}({})`", self.callee, parameters.join(", "))
    }
}

fn given_twice(name: &Name) -> Finding {
    wrong(name.span, format!("the argument `{}` is given twice", name.text))
        .help("remove one of them")
}

fn wrong(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(&WRONG_ARGUMENTS, span, message)
}
