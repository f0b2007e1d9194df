//! From a project to its manifest.

use foldhash::{HashMap, HashSet};
use synsema_bytecode::capability::Capability;
use synsema_grammar::ast::StmtKind;

use super::{Effect, File, Manifest, Permission, Warning};
use crate::schema::{Interface, ResultType};
use crate::{Diagnostic, Project, ProjectFile, Severity};

const CONTEXT_VARIABLE: &str = "LAMPSON_CTX";

impl Manifest {
    /// Describes a project. `findings` is what [`check`](crate::check) says of that project alone.
    ///
    /// # Errors
    /// A program that does not load has no manifest.
    pub fn new(project: &Project, findings: &[Diagnostic]) -> Result<Self, Vec<Diagnostic>> {
        let hash = project.program_sha()?.to_string();
        let name = project.name();
        let source = project.entry().source();
        let description = source.top_level().find_map(|statement| match &statement.kind {
            StmtKind::Intent(text) => Some(text.value.to_string()),
            _ => None,
        });
        let interface = project.interface();
        let ceiling: Vec<_> = project.ceiling().iter().map(Permission::of).collect();
        let is_context = |line: &Permission| {
            line.cap == Capability::Env && line.scope.as_deref() == Some(CONTEXT_VARIABLE)
        };
        Ok(Self {
            manifest_version: Self::VERSION,
            name: name.to_owned(),
            description,
            hash,
            files: project.files().iter().map(file).collect(),
            input_schema: interface.map(Interface::input_schema),
            output_schema: interface.and_then(|it| it.result.as_ref()).map(ResultType::schema),
            uses_ctx: ceiling.iter().any(is_context),
            ceiling,
            effects: effects(project),
            warnings: warnings(project, findings),
        })
    }
}

fn file(file: &ProjectFile) -> File {
    File { path: file.portable_path().to_owned(), sha256: file.source().sha256().to_string() }
}

/// Printing is left out: every tool may print, so it tells a reviewer nothing.
fn effects(project: &Project) -> Vec<Effect> {
    let analysis = project.effects();
    let notable = analysis.reachable().filter(|effect| effect.capability != Capability::Stdout);
    let described = notable.filter_map(|effect| {
        let file = project.files().get(effect.file)?;
        Some(Effect {
            cap: effect.capability,
            scope: effect.scope_text(),
            builtin: effect.builtin.entry().name.to_owned(),
            file: file.portable_path().to_owned(),
            line: file.lines().position(effect.span.start).line,
            changes: effect.changes,
            steered_by: effect.steered_by.iter().map(ToString::to_string).collect(),
        })
    });
    let mut seen = HashSet::default();
    described.filter(|effect| seen.insert(effect.clone())).collect()
}

/// Findings are sorted by paths that depend on the working directory, so these go by file order.
fn warnings(project: &Project, findings: &[Diagnostic]) -> Vec<Warning> {
    let mut by_path = HashMap::<&str, Vec<&Diagnostic>>::default();
    let is_warning = |it: &&Diagnostic| it.severity == Severity::Warning && !it.rule.is_note;
    for finding in findings.iter().filter(is_warning) {
        by_path.entry(&finding.primary.place.path).or_default().push(finding);
    }
    let in_file = |file: &ProjectFile| {
        let found = by_path.get(file.path()).into_iter().flatten();
        Vec::from_iter(found.map(|finding| Warning {
            rule: finding.rule.name.to_owned(),
            file: file.portable_path().to_owned(),
            line: finding.primary.place.start().line,
            message: finding.message.clone(),
        }))
    };
    project.files().iter().flat_map(in_file).collect()
}
