//! What depends on each line of a ceiling.
//!
//! Invariant: `--fix` deletes and narrows lines on this word, so in doubt a line is needed whole.

use std::net::{IpAddr, SocketAddr};

use synsema_bytecode::capability::{Capability, Term};
use synsema_bytecode::catalog::{Attribute, Builtin};

use super::ceiling::{Ceiling, Line};
use crate::Project;
use crate::effects::{Effect, Effects};
use crate::grants::RequireLine;

pub(super) struct Needs<'a> {
    ceiling: &'a Ceiling<'a>,
    effects: &'a Effects,
    /// The `require` lines in tasks and blocks, which the ceiling must go on covering.
    nested: Vec<Line<'a>>,
    /// Some of the code did not load, or does not run here, so its effects are not known.
    is_incomplete: bool,
}

impl<'a> Needs<'a> {
    pub(super) fn of(project: &'a Project, ceiling: &'a Ceiling<'a>, effects: &'a Effects) -> Self {
        let all = project.files().iter().flat_map(RequireLine::all);
        let nested = all.filter(|&(_, is_top_level)| !is_top_level);
        let nested = nested.filter_map(|(line, _)| Line::new(line, &ceiling.anchors)).collect();
        let loads = ceiling.lines.iter().all(|line| line.written.loads());
        Self { ceiling, effects, nested, is_incomplete: !(loads && project.is_understood()) }
    }

    /// The effects that may need a line, or `None` if something else may need it too.
    pub(super) fn users(&self, line: &Line<'_>) -> Option<Vec<&'a Effect>> {
        if self.is_incomplete
            || self.nested.iter().any(|nested| self.ceiling.may_cover(line, nested))
            || self.has_indirect_use(line)
        {
            return None;
        }
        Some(self.effects.reachable().filter(|it| self.ceiling.may_serve(line, it)).collect())
    }

    fn has_indirect_use(&self, line: &Line<'_>) -> bool {
        let any_effect = |test: &dyn Fn(&Effect) -> bool| self.effects.reachable().any(test);
        match line.capability() {
            // Reading a line asks for nothing here, and other runtimes may want the grant.
            Capability::Stdin => true,
            // A child process is handed the granted variables.
            Capability::Env => {
                self.ceiling.lines.iter().chain(&self.nested).any(reads_a_variable)
                    || any_effect(&|it| it.capability == Capability::Exec)
            }
            // It names the private address that a host under a wildcard may resolve to.
            Capability::Net => {
                line.scope().is_some_and(|scope| {
                    scope.parse::<IpAddr>().is_ok() || scope.parse::<SocketAddr>().is_ok()
                }) && self.ceiling.lines.iter().any(Line::has_many_hosts)
                    && any_effect(&|it| it.capability == Capability::Net)
            }
            capability => any_effect(&|it| {
                capability.includes(it.capability) && uses_paths_above_or_below(it.builtin)
            }),
        }
    }
}

fn uses_paths_above_or_below(builtin: Builtin) -> bool {
    builtin.has(Attribute::CreatesParents) || builtin.has(Attribute::WalksFolder)
}

fn reads_a_variable(Line { requirement, .. }: &Line<'_>) -> bool {
    let mut terms = requirement.scope.iter().chain(&requirement.hosts).flat_map(|it| &it.terms);
    terms.any(|term| matches!(term, Term::Env { .. }))
}
