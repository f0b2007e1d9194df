//! How much of a text is fixed by literals, constants and the arguments of callers.
//!
//! Invariant: the value of an expression starts with one of its [`Text`]s. Knowing nothing is the
//! empty start, so giving up is always right.

use std::sync::Arc;

use foldhash::HashMap;
use synsema_grammar::ast::{Argument, Arithmetic, ExprId, ExprKind, StmtKind, TemplatePart};

use super::facts::Role;
use super::graph::{Graph, Holder, Link};
use crate::depth::Depth;
use crate::resolve::VariableId;

/// More values than this are known only by the start that they share.
const MAX_ALTERNATIVES: usize = 64;
/// A text is followed no further than this, since doubling one costs a program a single line.
const MAX_BYTES: usize = 1024;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Text {
    pub(super) start: Arc<str>,
    /// Nothing follows `start`.
    pub(super) is_whole: bool,
    /// It comes from a guarded call, or from joining values that may never meet.
    pub(super) is_doubtful: bool,
}

pub(super) struct Texts<'a> {
    graph: &'a Graph<'a>,
    /// The links that end at each holder.
    incoming: HashMap<Holder, Vec<&'a Link>>,
    /// The variable that each member of a module means.
    members: HashMap<(usize, ExprId), (usize, VariableId)>,
    known: HashMap<(usize, VariableId), Vec<Text>>,
    depth: Depth,
}

impl<'a> Texts<'a> {
    pub(super) fn new(graph: &'a Graph<'a>) -> Self {
        let mut incoming = HashMap::<_, Vec<_>>::default();
        let mut members = HashMap::default();
        for link in &graph.links {
            incoming.entry(link.to).or_default().push(link);
            if let (Some((file, member, _)), Holder::Variable(module, id)) = (link.mention, link.to)
            {
                members.insert((file, member), (module, id));
            }
        }
        Self { graph, incoming, members, known: HashMap::default(), depth: Depth::default() }
    }

    /// What an expression may come to. There is always at least one answer.
    pub(super) fn of(&mut self, file: usize, id: ExprId) -> Vec<Text> {
        let texts = self.depth.enter().run(|| self.expression(file, id));
        self.depth.leave();
        texts.map_or_else(unknown, bounded)
    }

    fn expression(&mut self, file: usize, id: ExprId) -> Option<Vec<Text>> {
        let source = self.graph.file(file);
        Some(match &source.tree()[id].kind {
            ExprKind::Text(text) => whole(text),
            ExprKind::Template(parts) => parts.iter().fold(whole(""), |left, part| match part {
                TemplatePart::Text(text) => join(&left, &whole(text)),
                TemplatePart::Hole(hole) => join(&left, &self.of(file, *hole)),
            }),
            &ExprKind::Arithmetic { operator: Arithmetic::Add, left, right } => {
                join(&self.of(file, left), &self.of(file, right))
            }
            &ExprKind::When { value, alternative, .. } => {
                [self.of(file, value), self.of(file, alternative?)].concat()
            }
            ExprKind::Name(_) => self.variable(file, source.resolution().only_variable(id)?),
            ExprKind::Member { .. } => {
                let &(module, variable) = self.members.get(&(file, id))?;
                self.variable(module, variable)
            }
            _ => return None,
        })
    }

    fn variable(&mut self, file: usize, id: VariableId) -> Vec<Text> {
        if let Some(texts) = self.known.get(&(file, id)) {
            return texts.clone();
        }
        // A recursive task meets its own parameter again, and finds this.
        self.known.insert((file, id), unknown());
        let texts = self.binding(file, id).map_or_else(unknown, bounded);
        self.known.insert((file, id), texts.clone());
        texts
    }

    fn binding(&mut self, file: usize, id: VariableId) -> Option<Vec<Text>> {
        let source = self.graph.file(file);
        let variable = Some(&source.resolution()[id]).filter(|it| !it.is_rebound)?;
        if let Some(definition) = variable.definition {
            // Whoever holds a module as a value can `set` its exports.
            if variable.is_exported && file != 0 && self.graph.is_reachable(Holder::Module(file)) {
                return None;
            }
            let StmtKind::Let { value, .. } = source.tree()[definition].kind else { return None };
            return Some(self.of(file, value));
        }
        let parameters = self.graph.facts(file).parameters(variable.owner);
        let (position, parameter) = parameters.iter().enumerate().find(|it| it.1.variable == id)?;
        let function = Holder::Function(file, variable.owner);
        let mut texts = Vec::new();
        for link in self.incoming.get(&function)?.clone() {
            if !self.graph.is_reachable(link.from) && self.graph.is_reachable(function) {
                continue;
            }
            let Some((caller, _, context)) = link.mention else {
                // Its name leads here too, and counts only if something is led to the name.
                if self.is_used(link.from) {
                    texts.extend(unknown());
                }
                continue;
            };
            let Role::Callee(call) = context.role else {
                texts.extend(unknown());
                continue;
            };
            let given = argument(self.graph.arguments(caller, call), position, &variable.name);
            let source = given.map(|it| (caller, it)).or(parameter.default.map(|it| (file, it)));
            let values = source.map_or_else(unknown, |(file, value)| self.of(file, value));
            let is_doubtful = !self.graph.is_certain(caller, context);
            texts.extend(values.into_iter().map(|it| it.doubted(is_doubtful)));
        }
        Some(texts)
    }

    fn is_used(&self, name: Holder) -> bool {
        let mut links = self.incoming.get(&name).into_iter().flatten();
        links.any(|link| link.mention.is_some() || self.graph.is_reachable(link.from))
    }
}

impl Text {
    fn doubted(self, is_doubtful: bool) -> Self {
        Self { is_doubtful: self.is_doubtful || is_doubtful, ..self }
    }
}

/// The argument that fills a parameter.
pub(super) fn argument(arguments: &[Argument], position: usize, name: &str) -> Option<ExprId> {
    let named = || arguments.iter().find(|it| it.name.as_ref().is_some_and(|it| *it.text == *name));
    arguments.get(position).filter(|it| it.name.is_none()).or_else(named).map(|it| it.value)
}

pub(super) fn unknown() -> Vec<Text> {
    vec![Text::default()]
}

fn whole(text: &str) -> Vec<Text> {
    let start = text.get(..text.floor_char_boundary(MAX_BYTES)).unwrap_or_default();
    vec![Text { start: start.into(), is_whole: start.len() == text.len(), is_doubtful: false }]
}

fn join(lefts: &[Text], rights: &[Text]) -> Vec<Text> {
    let is_guess = lefts.len() > 1 && rights.len() > 1;
    let mut joined = Vec::new();
    for left in lefts {
        if !left.is_whole || left.start.len() >= MAX_BYTES {
            joined.push(Text { is_whole: false, ..left.clone() });
            continue;
        }
        joined.extend(rights.iter().map(|right| Text {
            start: [&*left.start, &*right.start].concat().into(),
            ..right.clone().doubted(is_guess || left.is_doubtful)
        }));
    }
    bounded(joined)
}

fn bounded(mut texts: Vec<Text>) -> Vec<Text> {
    texts.sort_unstable();
    texts.dedup_by(|later, kept| later.start == kept.start && later.is_whole == kept.is_whole);
    match texts.as_slice() {
        [] => unknown(),
        [first, .., last] if texts.len() > MAX_ALTERNATIVES => {
            let pairs = first.start.chars().zip(last.start.chars());
            let shared: String = pairs.take_while(|(a, b)| a == b).map(|(it, _)| it).collect();
            let is_doubtful = texts.iter().all(|it| it.is_doubtful);
            vec![Text { start: shared.into(), is_whole: false, is_doubtful }]
        }
        _ => texts,
    }
}
