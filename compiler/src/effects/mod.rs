//! What a program can touch, worked out without running it.
//!
//! Invariant: the analysis errs toward "may". Every use that the gate can see is among the
//! [`Effects`], with a scope that is right or is [`Scope::Unknown`].

mod commands;
mod databases;
mod facts;
mod flows;
mod graph;
mod needs;
mod scope;
mod sites;
mod sql;
mod steering;
#[cfg(test)]
mod tests;
mod texts;
mod walk;

use foldhash::HashSet;
use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::ast::Span;

use crate::Project;
use crate::resolve::FunctionId;
pub(crate) use facts::Facts;
use graph::{Graph, Holder};
pub(crate) use needs::Needs;
pub(crate) use scope::{Scope, host};
use sites::Sites;

/// One capability that one place in the source may use. A place that several callers hand
/// different scopes has an effect for each.
#[derive(Clone, Debug)]
pub(crate) struct Effect {
    pub(crate) capability: Capability,
    pub(crate) scope: Scope,
    /// `log` and `show` count as `print`.
    pub(crate) builtin: Builtin,
    /// An index into the project's files.
    pub(crate) file: usize,
    function: FunctionId,
    /// The call, or the name of a builtin that is passed as a value.
    pub(crate) span: Span,
    /// It may alter the world.
    pub(crate) changes: bool,
    /// The parameters of the tool's task that have a say in its host, path, command or SQL text.
    pub(crate) steered_by: Vec<Box<str>>,
    /// The entry file's top level, tests or exported tasks can lead to it.
    pub(crate) is_reachable: bool,
    /// Plain calls lead to it with this scope, and no `assert_error` or `sandbox` on the way
    /// shows that a denial is expected. Only such an effect can be called a mistake.
    pub(crate) is_certain: bool,
    /// The source does not show that a call needs it, as with the parents that `make_dir` may have to create.
    pub(crate) is_incidental: bool,
}

/// The effects of one project.
#[derive(Debug, Default)]
pub(crate) struct Effects {
    all: Vec<Effect>,
    reached: HashSet<Holder>,
    /// Each mention of a builtin for tests that a run or a call can reach, with its file.
    pub(crate) stray_fixtures: Vec<(usize, Builtin, Span)>,
}

impl Effects {
    pub(crate) fn of(project: &Project) -> Self {
        let graph = Graph::of(project);
        let mut sites = Sites::new(&graph);
        let mut all = Vec::new();
        let mut stray_fixtures = Vec::new();
        for file in 0..project.files().len() {
            all.extend(graph.facts(file).sites.iter().flat_map(|site| sites.effects(file, site)));
            for site in &graph.facts(file).fixtures {
                if graph.outside_tests.contains(&Holder::Function(file, site.context.function)) {
                    stray_fixtures.push((file, site.builtin, site.span));
                }
            }
        }
        sql::share_scope(&mut all);
        databases::apply_ceiling(&mut all, &project.ceiling(), !sites.may_open_for_writing);
        all.sort_by_key(|effect| (effect.file, effect.span));
        Self { all, reached: graph.reachable, stray_fixtures }
    }

    /// Whether a run, a test or a call of an exported task can lead to this function of a file.
    pub(crate) fn reaches(&self, file: usize, function: FunctionId) -> bool {
        self.reached.contains(&Holder::Function(file, function))
    }

    /// Those that a run, a test or a call of an exported task can reach, in source order by file.
    /// Printing is among them, as `stdout`.
    pub(crate) fn reachable(&self) -> impl Iterator<Item = &Effect> {
        self.all.iter().filter(|effect| effect.is_reachable)
    }
}
