//! Which functions of a file lead to which effects.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use synsema_bytecode::capability::Capability;

use super::Effect;
use super::facts::Role;
use super::graph::{Graph, Holder, closure};
use crate::Project;
use crate::resolve::FunctionId;

/// One effect for each capability and scope other than printing, sorted by those, with the
/// functions of `file` that can reach such an effect.
pub(crate) fn needs(project: &Project, file: usize) -> Vec<(&Effect, Vec<FunctionId>)> {
    let mut alike = BTreeMap::new();
    for effect in project.effects().all.iter().filter(|it| it.capability != Capability::Stdout) {
        let key = (effect.capability.name(), effect.scope_text());
        let (example, holders) = alike.entry(key).or_insert((effect, Vec::new()));
        if example.is_incidental {
            *example = effect;
        }
        holders.push(Holder::Function(effect.file, effect.function));
    }
    let sources = sources(&Graph::of(project));
    let functions = |holders| {
        let leading = closure(holders, |to| sources.get(&to).into_iter().flatten().copied());
        let in_file = leading.into_iter().filter_map(|holder| match holder {
            Holder::Function(owner, function) if owner == file => Some(function),
            _ => None,
        });
        in_file.collect()
    };
    alike.into_values().map(|(effect, holders)| (effect, functions(holders))).collect()
}

/// For each holder, those that lead to it. A variable leads to the tasks that were stored in it,
/// and to one whose result was, if that task names others that it could have given.
fn sources(graph: &Graph<'_>) -> HashMap<Holder, Vec<Holder>> {
    let mentions = || graph.links.iter().filter_map(|link| Some((link, link.mention?)));
    let givers: HashSet<_> = mentions()
        .filter(|(link, it)| it.2.role == Role::Value && matches!(link.to, Holder::Function(..)))
        .map(|(link, _)| link.from)
        .collect();
    let mut sources = HashMap::<_, Vec<_>>::default();
    graph.links.iter().for_each(|link| sources.entry(link.to).or_default().push(link.from));
    for (link, (file, _, context)) in mentions() {
        if context.role == Role::Value || givers.contains(&link.to) {
            let variable = context.stored_in.map(|it| Holder::Variable(file, it));
            sources.entry(link.to).or_default().extend(variable);
        }
    }
    sources
}
