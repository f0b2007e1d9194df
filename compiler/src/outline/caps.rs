//! What each file declares, beside what its tasks need.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_grammar::ast::{Node, StmtKind};

use super::{Outline, line_of};
use crate::effects::{Effect, Needs};
use crate::resolve::FunctionId;
use crate::{CheckOptions, Project, ProjectFile};

/// The capabilities of one file.
#[derive(Debug, Serialize)]
pub struct Caps<'a> {
    file: &'a str,
    declared: Vec<Cap<'a>>,
    inherited_from: Vec<&'a str>,
    effective: Vec<Cap<'a>>,
    needed: Vec<Needed<'a>>,
    missing: Vec<Missing<'a>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Cap<'a> {
    cap: &'a str,
    scope: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Symbol {
    symbol: String,
    line: u32,
}

#[derive(Debug, Serialize)]
struct Needed<'a> {
    #[serde(flatten)]
    symbol: Symbol,
    capabilities: Vec<Cap<'a>>,
}

#[derive(Debug, Serialize)]
struct Missing<'a> {
    #[serde(flatten)]
    cap: Cap<'a>,
    needed_by: Vec<Symbol>,
    hint: String,
    ambient: bool,
}

/// Describes the entry file of each of `projects` that parses. It inherits the declarations of
/// those among `others` that import it.
pub fn caps<'a>(
    projects: &'a [Project],
    others: &'a [Project],
    options: &CheckOptions,
) -> Vec<Caps<'a>> {
    let anchors = &options.anchors(options.working_directory.as_deref().unwrap_or(".".as_ref()));
    let mut importers = HashMap::<_, Vec<_>>::default();
    for other in others {
        for module in other.modules() {
            importers.entry(Arc::as_ptr(module.source())).or_default().push(other);
        }
    }
    let describe = |project: &'a Project| {
        let importers = importers.get(&Arc::as_ptr(project.entry().source()));
        Caps::new(project, importers.map_or(&[], Vec::as_slice), anchors)
    };
    projects.iter().filter(|it| it.entry().source().faults().is_empty()).map(describe).collect()
}

impl<'a> Caps<'a> {
    fn new(project: &'a Project, importers: &[&'a Project], anchors: &Anchors) -> Self {
        let holders = || [project].into_iter().chain(importers.iter().copied());
        let mut effective = Vec::new();
        for cap in holders().flat_map(declared) {
            if !effective.contains(&cap) {
                effective.push(cap);
            }
        }
        // A computed scope may be anything.
        let grants: Vec<_> = (holders().flat_map(Project::ceiling))
            .map(|line| {
                let grant = line.constant_grant(anchors).and_then(Result::ok);
                grant.unwrap_or(Grant::unscoped(line.capability))
            })
            .collect();

        let mut needed = symbols(project.entry());
        let mut missing = Vec::new();
        let needs = Needs::of(project, |_| true);
        for (&effect, mut functions) in needs.effects.iter().zip(needs.functions(0)) {
            let cap = Cap { cap: effect.capability.name(), scope: effect.scope_text() };
            let mut needed_by = Vec::new();
            functions.sort_unstable();
            for function in functions {
                let Some(entry) = needed.get_mut(&function) else { continue };
                entry.capabilities.push(cap.clone());
                needed_by.push(entry.symbol.clone());
            }
            let is_granted = grants.iter().any(|it| effect.may_use(it, anchors));
            if !(is_granted || effect.is_incidental || needed_by.is_empty()) {
                let ambient = Capability::AMBIENT.contains(&effect.capability);
                missing.push(Missing { cap, needed_by, hint: hint(effect, anchors), ambient });
            }
        }
        let mut needed: Vec<_> = needed.into_values().collect();
        needed.retain(|it| !it.capabilities.is_empty());
        needed.sort_by_key(|it| it.symbol.line);
        Self {
            file: project.entry().path(),
            declared: declared(project).collect(),
            inherited_from: importers.iter().map(|it| it.entry().path()).collect(),
            effective,
            needed,
            missing,
        }
    }

    /// The same for people: the file's name, then a line for each need and each missing grant.
    pub fn summary(&self) -> Vec<String> {
        let spell = |Cap { cap, scope }: &Cap<'_>| match scope {
            Some(scope) => format!("{cap}({scope:?})"),
            None => (*cap).to_owned(),
        };
        let list = |caps: &[Cap<'_>]| caps.iter().map(spell).collect::<Vec<_>>().join(", ");
        let granted = (!self.effective.is_empty()).then(|| list(&self.effective));
        let granted = granted.map(|caps| format!("  granted: {caps}"));
        let needed = (self.needed.iter())
            .map(|it| format!("  {} needs {}", it.symbol.symbol, list(&it.capabilities)));
        let missing = self.missing.iter().map(|it| format!("  missing: {}", it.hint));
        [self.file.to_owned()].into_iter().chain(granted).chain(needed).chain(missing).collect()
    }
}

fn declared(project: &Project) -> impl Iterator<Item = Cap<'_>> {
    let requires = Outline::new("", project.entry().source()).requires;
    requires.into_iter().map(|it| Cap { cap: it.cap, scope: it.scope })
}

fn hint(effect: &Effect, anchors: &Anchors) -> String {
    let grant = effect.wanted(anchors).unwrap_or(Grant::unscoped(effect.capability));
    format!("add `{}`", grant.require_line())
}

/// The top level, and its tasks and tests, with no needs yet.
fn symbols<'a>(file: &ProjectFile) -> HashMap<FunctionId, Needed<'a>> {
    let named = file.tree().body.iter().filter_map(|&id| {
        let symbol = match &file.tree()[id].kind {
            StmtKind::Task(task) => format!("task {}", task.name.text),
            StmtKind::Test { name, .. } => format!("test {}", name.value),
            _ => return None,
        };
        let line = line_of(file.source(), file.tree()[id].span);
        Some((file.resolution().function(Node::Stmt(id))?, Symbol { symbol, line }))
    });
    let top = (FunctionId::TOP_LEVEL, Symbol { symbol: "top-level".to_owned(), line: 0 });
    let symbols = named.chain([top]);
    symbols.map(|(id, symbol)| (id, Needed { symbol, capabilities: Vec::new() })).collect()
}
