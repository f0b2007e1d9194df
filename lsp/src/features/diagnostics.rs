//! The findings of `synsema check` on the open documents and their modules.
//!
//! Invariant: what the editor was last sent for a file is what is true of it, so a finding that
//! ends is taken back, even in a file that is not open.

use std::collections::BTreeMap;
use std::sync::Arc;

use synsema_bytecode::escape::visible;
use synsema_compiler::{Label, Project, Severity, editor};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
    PublishDiagnosticsParams, Url,
};

use super::{approval, policy};
use crate::workspace::Workspace;

#[derive(Default)]
pub(crate) struct Published {
    /// What the editor shows, by file.
    shown: BTreeMap<Url, Vec<Diagnostic>>,
    /// These rest on a whole toolbox as it is saved, so typing in a source does not change them.
    policy_findings: Option<Vec<synsema_compiler::Diagnostic>>,
}

impl Published {
    pub(crate) fn forget_policies(&mut self) {
        self.policy_findings = None;
    }

    /// Checks again, and gives what the editor must be sent: all that differs, and in any case the
    /// `edited` document and its importers.
    pub(crate) fn update(
        &mut self,
        workspace: &Workspace,
        edited: Option<&Url>,
    ) -> Vec<PublishDiagnosticsParams> {
        let projects = workspace.open_projects();
        if !edited.is_some_and(|uri| workspace.documents.contains_key(uri)) {
            self.forget_policies();
        }
        let of_policies = self
            .policy_findings
            .get_or_insert_with(|| policy::findings(workspace, &projects))
            .clone();

        let open = workspace.documents.keys().chain(workspace.policies.keys());
        let mut current: BTreeMap<_, _> = open.map(|uri| (uri.clone(), Vec::new())).collect();
        let widenings = projects.iter().flat_map(|project| approval::widenings(workspace, project));
        for finding in workspace.check(&projects).into_iter().chain(widenings).chain(of_policies) {
            let place = &finding.primary.place;
            if let Some(uri) = workspace.uri_of(&place.path, &place.source) {
                current.entry(uri).or_default().push(convert(workspace, &finding));
            }
        }

        for (uri, project) in workspace.documents.keys().zip(&projects) {
            current.entry(uri.clone()).or_default().extend(untyped_parameters(workspace, project));
        }

        if let Some(uri) = edited {
            self.shown.remove(uri);
        }
        let edited = edited.and_then(|uri| workspace.documents.get(uri));
        let holds_edited = |project: &Project| {
            let mut sources = project.files().iter().map(|file| file.source());
            edited.is_some_and(|edited| sources.any(|it| Arc::ptr_eq(it, &edited.source)))
        };
        for (uri, project) in workspace.documents.keys().zip(&projects) {
            if holds_edited(project) {
                self.shown.remove(uri);
            }
        }

        let ended = self.shown.keys().filter(|&uri| !current.contains_key(uri));
        let changed = current.iter().filter(|&(uri, found)| self.shown.get(uri) != Some(found));
        let news = (ended.map(|uri| (uri, Vec::new())))
            .chain(changed.map(|(uri, found)| (uri, found.clone())))
            .map(|(uri, found)| {
                let open = workspace.documents.get(uri).or(workspace.policies.get(uri));
                let version = open.map(|document| document.version);
                PublishDiagnosticsParams::new(uri.clone(), found, version)
            })
            .collect();
        self.shown = current;
        news
    }
}

/// These are hints and no findings of `check`, since a tool with no types is sound.
fn untyped_parameters(workspace: &Workspace, project: &Project) -> Vec<Diagnostic> {
    let hint = |(span, name)| Diagnostic {
        range: workspace.encoding.range(project.entry().source(), span),
        severity: Some(DiagnosticSeverity::HINT),
        code: Some(NumberOrString::String("untyped-parameter".to_owned())),
        source: Some("synsema".to_owned()),
        message: format!(
            "`{name}` has no type, so the model may send anything\n\
             help: write a comment such as `-- @param {name}  text  What it is.` above the task",
            name = visible(name)
        ),
        ..Diagnostic::default()
    };
    editor::untyped_parameters(project, &workspace.check_options()).into_iter().map(hint).collect()
}

pub(crate) fn convert(workspace: &Workspace, finding: &synsema_compiler::Diagnostic) -> Diagnostic {
    let related = |label: &Label| {
        let location = workspace.location(&label.place)?;
        let message = label.remark?.to_owned();
        Some(DiagnosticRelatedInformation { location, message })
    };
    let related: Vec<_> = finding.secondary.iter().filter_map(related).collect();
    let place = &finding.primary.place;
    let help = finding.help.iter().map(|help| format!("help: {}", visible(help)));
    let lines: Vec<_> = [visible(&finding.message).to_string()].into_iter().chain(help).collect();
    Diagnostic {
        range: workspace.encoding.range(&place.source, place.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning if finding.rule.is_note => DiagnosticSeverity::INFORMATION,
            Severity::Warning => DiagnosticSeverity::WARNING,
        }),
        code: Some(NumberOrString::String(finding.rule.name.to_owned())),
        source: Some("synsema".to_owned()),
        message: lines.join("\n"),
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}
