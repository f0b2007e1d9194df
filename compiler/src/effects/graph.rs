//! What leads to what, across the files of a project.
//!
//! Invariant: naming a task counts as calling it. So whatever is stored, returned or passed on is
//! reached from the function that first named it, and no call through a value need be followed.

use foldhash::{HashMap, HashSet};
use synsema_grammar::ast::{Argument, ExprId, ExprKind, StmtId};

use super::facts::{Context, Definition, Facts, Mention, Role, Target};
use crate::resolve::{FunctionId, VariableId};
use crate::{Project, ProjectFile};

/// Something that can lead to an effect. Each starts with the index of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Function(usize, FunctionId),
    Variable(usize, VariableId),
    /// All the exports of a module that is used as a value.
    Module(usize),
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: Holder,
    pub(super) to: Holder,
    /// The file, expression and context of the mention, if the link is one.
    pub(super) mention: Option<(usize, ExprId, Context)>,
    /// `from` calls `to`, and does not expect a denial.
    is_certain: bool,
}

pub(super) struct Graph<'a> {
    pub(super) project: &'a Project,
    pub(super) links: Vec<Link>,
    pub(super) reachable: HashSet<Holder>,
    /// What is reachable other than through a test.
    pub(super) outside_tests: HashSet<Holder>,
    certain: HashSet<Holder>,
}

impl<'a> Graph<'a> {
    pub(super) fn of(project: &'a Project) -> Self {
        let (links, reachable, outside_tests, certain) = Default::default();
        let mut graph = Self { project, links, reachable, outside_tests, certain };
        (0..project.files().len()).for_each(|file| graph.link_file(file));

        let entries = vec![Holder::Function(0, FunctionId::TOP_LEVEL), Holder::Module(0)];
        let tests = graph.facts(0).tests.iter().map(|&it| Holder::Function(0, it));
        let roots: Vec<_> = tests.chain(entries.iter().copied()).collect();
        let mut onward = HashMap::<_, Vec<_>>::default();
        graph.links.iter().for_each(|link| onward.entry(link.from).or_default().push(link));
        let links_from = |from| onward.get(&from).into_iter().flatten();
        let reachable = closure(roots.clone(), |from| links_from(from).map(|it| it.to));
        let outside_tests = closure(entries, |from| links_from(from).map(|it| it.to));
        let certain =
            closure(roots, |from| links_from(from).filter(|it| it.is_certain).map(|it| it.to));
        Self { reachable, outside_tests, certain, ..graph }
    }

    pub(super) fn file(&self, index: usize) -> &'a ProjectFile {
        self.project.file(index)
    }

    pub(super) fn facts(&self, file: usize) -> &'a Facts {
        self.file(file).source().effect_facts()
    }

    pub(super) fn arguments(&self, file: usize, call: ExprId) -> &'a [Argument] {
        match &self.file(file).tree()[call].kind {
            ExprKind::Call { arguments, .. } => arguments,
            _ => &[],
        }
    }

    pub(super) fn is_reachable(&self, holder: Holder) -> bool {
        self.reachable.contains(&holder)
    }

    /// Whether plain, unguarded calls lead to this place.
    pub(super) fn is_certain(&self, file: usize, context: Context) -> bool {
        !context.is_guarded && self.certain.contains(&Holder::Function(file, context.function))
    }

    /// The file and variable that a member of an imported module means.
    fn export(&self, file: usize, import: StmtId, member: ExprId) -> Option<(usize, VariableId)> {
        let file = self.file(file);
        let ExprKind::Member { field, .. } = &file.tree()[member].kind else { return None };
        let module = file.import(import)?;
        Some((module, *self.facts(module).exports.get(&field.text)?))
    }

    fn link_file(&mut self, file: usize) {
        let facts = self.facts(file);
        let holder = |context: Context| Holder::Function(file, context.function);
        for &(import, context) in &facts.imports {
            if let Some(module) = self.file(file).import(import) {
                let to = Holder::Function(module, FunctionId::TOP_LEVEL);
                self.link(holder(context), to, !context.is_guarded);
            }
        }
        for &(body, context) in &facts.constructs {
            self.link(holder(context), Holder::Function(file, body), false);
        }
        for &variable in facts.exports.values() {
            // Only the entry file's exports are there for a host to call.
            self.link(Holder::Module(file), Holder::Variable(file, variable), file == 0);
        }
        for (&variable, definitions) in &facts.definitions {
            for &definition in definitions {
                let to = match definition {
                    Definition::Function(function) => Some(Holder::Function(file, function)),
                    Definition::Module(import) => {
                        self.file(file).import(import).map(Holder::Module)
                    }
                };
                let from = Holder::Variable(file, variable);
                let is_certain = !self.file(file).resolution()[variable].is_rebound;
                to.into_iter().for_each(|to| self.link(from, to, is_certain));
            }
        }
        facts.mentions.iter().for_each(|mention| self.link_mention(file, mention));
    }

    fn link_mention(&mut self, file: usize, mention: &Mention) {
        let &Mention { expression, target, .. } = mention;
        let (owner, variable) = match target {
            Target::Lambda(function) => {
                return self.mention(file, mention, Holder::Function(file, function), true);
            }
            Target::Variable(variable) => (file, variable),
            Target::Export(import) => match self.export(file, import, expression) {
                Some(export) => export,
                None => return,
            },
        };
        let is_only = matches!(target, Target::Export(_))
            || self.file(file).resolution().only_variable(expression).is_some();
        let to = match self.facts(owner).definitions.get(&variable).map(Vec::as_slice) {
            Some(&[Definition::Function(function)])
                if !self.file(owner).resolution()[variable].is_rebound =>
            {
                Holder::Function(owner, function)
            }
            _ => Holder::Variable(owner, variable),
        };
        self.mention(file, mention, to, is_only);
    }

    fn mention(&mut self, file: usize, mention: &Mention, to: Holder, is_only: bool) {
        let &Mention { expression, context, .. } = mention;
        self.links.push(Link {
            from: Holder::Function(file, context.function),
            to,
            mention: Some((file, expression, context)),
            is_certain: is_only && !context.is_guarded && context.role != Role::Value,
        });
    }

    fn link(&mut self, from: Holder, to: Holder, is_certain: bool) {
        self.links.push(Link { from, to, mention: None, is_certain });
    }
}

/// `roots`, and all that `next` leads to from them.
pub(super) fn closure<T: Copy + Eq + std::hash::Hash, I: IntoIterator<Item = T>>(
    mut roots: Vec<T>,
    next: impl Fn(T) -> I,
) -> HashSet<T> {
    let mut found: HashSet<T> = roots.iter().copied().collect();
    while let Some(item) = roots.pop() {
        roots.extend(next(item).into_iter().filter(|&it| found.insert(it)));
    }
    found
}
