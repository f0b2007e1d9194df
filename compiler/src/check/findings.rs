//! Running the rules on one project after another, and reporting each fault once.

use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};

use super::{CheckOptions, Kind, Subject, authority, ceiling_widened, lints};
use crate::{Diagnostic, Project, SourceFile};

pub(super) struct Findings<'a> {
    options: &'a CheckOptions,
    /// The files that were judged, by address. A file may be freed, but the weak pointer keeps its
    /// address from being used again.
    judged: HashMap<*const SourceFile, Weak<SourceFile>>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(options: &'a CheckOptions) -> Self {
        Self { options, judged: HashMap::default(), diagnostics: Vec::new() }
    }

    /// The first project that holds a file decides its severities, so the strictest must come first.
    pub(super) fn judge(&mut self, kind: Kind, project: &Project) {
        let mut new_files = Vec::new();
        for (index, file) in project.files().iter().enumerate() {
            let source = file.source();
            if self.judged.insert(Arc::as_ptr(source), Arc::downgrade(source)).is_none() {
                new_files.push((index, file));
            }
        }
        // Files that import each other are all modules, and no other entry may lead to them.
        if kind != Kind::Module || !new_files.is_empty() {
            let subject = Subject { project, kind, options: self.options, new_files };
            self.diagnostics.extend(run_rules(&subject));
        }
    }

    pub(super) fn finish(self) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics;
        let mut reported = HashSet::default();
        diagnostics.retain(|diagnostic| {
            let place = &diagnostic.primary.place;
            // The message tells apart the importers whose ceilings fall short of one module.
            let fault = (diagnostic.rule.name, diagnostic.message.clone());
            reported.insert((Arc::as_ptr(&place.source), place.span, fault))
        });
        diagnostics.sort_by_key(|it| (Arc::clone(&it.primary.place.path), it.primary.place.span));
        diagnostics
    }
}

fn run_rules(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let &Subject { project, kind, options, .. } = subject;
    let mut diagnostics = match kind {
        Kind::Module => project.load_errors_under_any_root(),
        Kind::Tool | Kind::Program => project.load_errors(),
    };
    diagnostics.extend(lints::find(subject));
    diagnostics.extend(authority::find(subject));
    diagnostics.extend(ceiling_widened::find(subject));
    diagnostics.retain(|it| !options.allows(it.rule));
    if kind == Kind::Tool {
        diagnostics.iter_mut().for_each(|it| it.severity = it.rule.in_tool);
    }
    diagnostics
}
