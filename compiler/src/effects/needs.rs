//! Which functions of a file lead to which effects.
//!
//! A chain of tasks that each add an effect has as many pairs of task and effect as the square of
//! its length. So effects travel through the graph in batches, as the bits of one word, and a
//! reader that wants only a few of each task's effects and their count never lists the rest.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use synsema_bytecode::capability::Capability;

use super::Effect;
use super::facts::Role;
use super::graph::{Graph, Holder};
use crate::Project;
use crate::resolve::FunctionId;

const BATCH: usize = u64::BITS as usize;

/// The effects of a project other than printing, and the way from each to what can reach it.
pub(crate) struct Needs<'a> {
    /// One for each capability and scope, sorted by those.
    pub(crate) effects: Vec<&'a Effect>,
    /// By effect, the functions that hold one like it, as places in `holders`.
    starts: Vec<Vec<usize>>,
    /// All that lead to an effect. Each comes before those that lead to it, cycles apart.
    holders: Vec<Holder>,
    /// By holder, those that lead to it.
    sources: Vec<Vec<usize>>,
}

/// Some of one batch of effects.
#[derive(Clone, Copy)]
pub(crate) struct Reached {
    first: usize,
    bits: u64,
}

impl Reached {
    pub(crate) fn count(self) -> usize {
        self.bits.count_ones() as usize
    }

    /// Their places among [`Needs::effects`], in order.
    pub(crate) fn indexes(self) -> impl Iterator<Item = usize> {
        (0..BATCH).filter(move |bit| self.bits >> bit & 1 == 1).map(move |bit| self.first + bit)
    }
}

impl<'a> Needs<'a> {
    /// Those that are `wanted`. An effect counts as incidental only if all that are like it are.
    pub(crate) fn of(project: &'a Project, wanted: impl Fn(&Effect) -> bool) -> Self {
        let mut alike = BTreeMap::new();
        for effect in project.effects().all.iter().filter(|it| it.capability != Capability::Stdout)
        {
            let key = (effect.capability.name(), effect.scope_text());
            let (example, holders) = alike.entry(key).or_insert((effect, Vec::new()));
            if example.is_incidental {
                *example = effect;
            }
            holders.push(Holder::Function(effect.file, effect.function));
        }
        let (effects, starts): (Vec<_>, Vec<_>) =
            alike.into_values().filter(|(example, _)| wanted(example)).unzip();

        let sources = sources(&Graph::of(project));
        let sources_of = |holder: &Holder| sources.get(holder).map_or(&[][..], Vec::as_slice);
        let holders = reverse_postorder(starts.iter().flatten().copied(), sources_of);
        let places: HashMap<_, _> = holders.iter().copied().zip(0..).collect();
        let places_of =
            |some: &[Holder]| some.iter().filter_map(|it| places.get(it).copied()).collect();
        Self {
            effects,
            starts: starts.iter().map(|holders| places_of(holders)).collect(),
            sources: holders.iter().map(|holder| places_of(sources_of(holder))).collect(),
            holders,
        }
    }

    /// Shows each function of a file what it can reach, one batch after another.
    pub(crate) fn visit(&self, file: usize, mut visit: impl FnMut(FunctionId, Reached)) {
        for (first, starts) in (0..).step_by(BATCH).zip(self.starts.chunks(BATCH)) {
            for (holder, bits) in self.holders.iter().zip(self.spread(starts)) {
                match *holder {
                    Holder::Function(owner, function) if owner == file && bits != 0 => {
                        visit(function, Reached { first, bits });
                    }
                    _ => {}
                }
            }
        }
    }

    /// By effect, the functions of a file that can reach it.
    pub(crate) fn functions(&self, file: usize) -> Vec<Vec<FunctionId>> {
        let mut by_effect = vec![Vec::new(); self.effects.len()];
        self.visit(file, |function, reached| {
            for index in reached.indexes() {
                by_effect.get_mut(index).into_iter().for_each(|found| found.push(function));
            }
        });
        by_effect
    }

    /// By holder, a bit for each effect of one batch that it leads to.
    #[expect(clippy::indexing_slicing, reason = "every place was taken from `holders`")]
    fn spread(&self, starts: &[Vec<usize>]) -> Vec<u64> {
        let mut bits = vec![0; self.holders.len()];
        for (bit, holders) in starts.iter().enumerate() {
            holders.iter().for_each(|&holder| bits[holder] |= 1 << bit);
        }
        // Only a cycle can carry a bit back to a holder that was passed, and need another pass.
        let mut is_settled = false;
        while !is_settled {
            is_settled = true;
            for (holder, sources) in self.sources.iter().enumerate() {
                for &source in sources {
                    let merged = bits[source] | bits[holder];
                    is_settled &= source > holder || merged == bits[source];
                    bits[source] = merged;
                }
            }
        }
        bits
    }
}

/// The roots and all that `next` leads to, each before those that it leads to, cycles apart.
fn reverse_postorder<'a>(
    roots: impl Iterator<Item = Holder>,
    next: impl Fn(&Holder) -> &'a [Holder],
) -> Vec<Holder> {
    let mut seen = HashSet::default();
    let mut order = Vec::new();
    let mut open = Vec::new();
    for root in roots {
        if seen.insert(root) {
            open.push((root, next(&root).iter()));
        }
        while let Some((holder, onward)) = open.last_mut() {
            if let Some(&unseen) = onward.find(|&&it| seen.insert(it)) {
                open.push((unseen, next(&unseen).iter()));
            } else {
                order.push(*holder);
                open.pop();
            }
        }
    }
    order.reverse();
    order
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
