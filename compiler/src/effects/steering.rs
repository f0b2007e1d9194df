//! Following a tool's parameters, which the model writes, to wherever their values go.

use foldhash::{HashMap, HashSet};

use super::facts::{Definition, Role};
use super::flows::{Flows, Slot};
use super::graph::{Graph, Holder, closure};
use super::texts::argument;
use crate::resolve::VariableId;

/// A slot, and the index of its file. There is one [`Slot::Indirect`], in the entry file.
type Place = (usize, Slot);

/// For each parameter of the tool, the places that its value reaches.
pub(super) struct Steering<'a>(Vec<(&'a str, HashSet<Place>)>);

impl<'a> Steering<'a> {
    pub(super) fn of(graph: &Graph<'a>) -> Self {
        let parameters = tool_parameters(graph);
        if parameters.is_empty() {
            return Self(Vec::new());
        }
        let crossings = crossings(graph);
        let follow = |parameter| {
            let start = ((0, Slot::Variable(parameter)), false);
            let reached = closure(vec![start], |step| next(graph, &crossings, step));
            let name = &*graph.file(0).resolution()[parameter].name;
            (name, reached.into_iter().map(|(place, _)| place).collect())
        };
        Self(parameters.into_iter().map(follow).collect())
    }

    /// The parameters whose values reach any of these slots.
    pub(super) fn at(&self, file: usize, slots: &[Slot]) -> Vec<Box<str>> {
        let reaching = (self.0.iter())
            .filter(|(_, places)| slots.iter().any(|&slot| places.contains(&place(file, slot))));
        reaching.map(|&(name, _)| name.into()).collect()
    }
}

fn place(file: usize, slot: Slot) -> Place {
    (if slot == Slot::Indirect { 0 } else { file }, slot)
}

/// One step from a place. A value that came in as an argument does not leave as the result, which
/// would hand it to every caller: the flow from each argument to its own call stands for that.
fn next(
    graph: &Graph<'_>,
    crossings: &HashMap<Place, Vec<Place>>,
    ((file, slot), is_argument): (Place, bool),
) -> Vec<(Place, bool)> {
    let source = graph.file(file);
    let is_argument = match slot {
        Slot::Result(_) if is_argument => return Vec::new(),
        Slot::Variable(id) if source.resolution()[id].is_file_level => false,
        _ => is_argument,
    };
    let flows =
        graph.facts(file).flows.get_or_init(|| Flows::of(source.tree(), source.resolution()));
    let within = flows.from(slot).map(|to| (place(file, to), is_argument));
    let across = crossings.get(&(file, slot)).into_iter().flatten();
    within.chain(across.map(|&to| (to, is_argument || matches!(to.1, Slot::Variable(_))))).collect()
}

/// The flows into and out of functions and modules.
fn crossings(graph: &Graph<'_>) -> HashMap<Place, Vec<Place>> {
    let mut crossings = HashMap::<_, Vec<_>>::default();
    let mut add = |from, to| crossings.entry(from).or_default().push(to);
    for link in graph.links.iter().filter(|link| graph.is_reachable(link.from)) {
        let mention = link.mention.map(|(file, id, _)| (file, Slot::Expression(id)));
        let (file, function) = match link.to {
            Holder::Function(file, function) => (file, function),
            Holder::Variable(file, id) => {
                mention.into_iter().for_each(|to| add((file, Slot::Variable(id)), to));
                continue;
            }
            Holder::Module(_) => continue,
        };
        mention.into_iter().for_each(|to| add((file, Slot::Result(function)), to));
        for (position, parameter) in graph.facts(file).parameters(function).iter().enumerate() {
            let to = (file, Slot::Variable(parameter.variable));
            match link.mention.map(|(caller, _, context)| (caller, context.role)) {
                Some((caller, Role::Callee(call))) => {
                    let name = &graph.file(file).resolution()[parameter.variable].name;
                    let given = argument(graph.arguments(caller, call), position, name);
                    given.into_iter().for_each(|it| add((caller, Slot::Expression(it)), to));
                }
                Some((caller, Role::Callback(call))) => add((caller, Slot::Expression(call)), to),
                // The entry file's exports are called by the host, and not through a value.
                None if matches!(link.from, Holder::Variable(0, id) if is_export(graph, id)) => {}
                Some((_, Role::Value)) | None => add((0, Slot::Indirect), to),
            }
        }
    }
    crossings
}

fn is_export(graph: &Graph<'_>, id: VariableId) -> bool {
    let variable = &graph.file(0).resolution()[id];
    variable.is_exported && !variable.is_rebound
}

/// The parameters of the exported task that is named like the entry file.
fn tool_parameters(graph: &Graph<'_>) -> Vec<VariableId> {
    let facts = graph.facts(0);
    let definitions =
        facts.exports.get(graph.file(0).stem()).and_then(|task| facts.definitions.get(task));
    let parameters = definitions.into_iter().flatten().flat_map(|definition| match *definition {
        Definition::Function(function) => facts.parameters(function),
        Definition::Module(_) => &[],
    });
    parameters.map(|it| it.variable).collect()
}
