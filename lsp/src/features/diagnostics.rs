//! The findings of `synsema check` on the open documents and their modules.
//!
//! Invariant: what the editor was last sent for a file is what is true of it, so a finding that
//! ends is taken back, even in a file that is not open.

use std::collections::BTreeMap;
use std::sync::Arc;

use synsema_bytecode::escape::visible;
use synsema_compiler::{Label, Project, Severity};
use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString,
    PublishDiagnosticsParams, Url,
};

use super::approval;
use crate::workspace::Workspace;

/// What the editor shows, by file.
#[derive(Default)]
pub(crate) struct Published(BTreeMap<Url, Vec<Diagnostic>>);

impl Published {
    /// Checks again, and gives what the editor must be sent: all that differs, and in any case the
    /// `edited` document and its importers.
    pub(crate) fn update(
        &mut self,
        workspace: &Workspace,
        edited: Option<&Url>,
    ) -> Vec<PublishDiagnosticsParams> {
        let projects = workspace.open_projects();
        let mut current: BTreeMap<_, _> =
            workspace.documents.keys().map(|uri| (uri.clone(), Vec::new())).collect();
        let widenings = projects.iter().flat_map(|project| approval::widenings(workspace, project));
        for finding in workspace.check(&projects).into_iter().chain(widenings) {
            let place = &finding.primary.place;
            if let Some(uri) = workspace.uri_of(&place.path, &place.source) {
                current.entry(uri).or_default().push(convert(workspace, &finding));
            }
        }

        let edited = edited.and_then(|uri| workspace.documents.get(uri));
        let holds_edited = |project: &Project| {
            let mut sources = project.files().iter().map(|file| file.source());
            edited.is_some_and(|edited| sources.any(|it| Arc::ptr_eq(it, &edited.source)))
        };
        for (uri, project) in workspace.documents.keys().zip(&projects) {
            if holds_edited(project) {
                self.0.remove(uri);
            }
        }

        let ended = self.0.keys().filter(|&uri| !current.contains_key(uri));
        let changed = current.iter().filter(|&(uri, found)| self.0.get(uri) != Some(found));
        let news = (ended.map(|uri| (uri, Vec::new())))
            .chain(changed.map(|(uri, found)| (uri, found.clone())))
            .map(|(uri, found)| {
                let version = workspace.documents.get(uri).map(|document| document.version);
                PublishDiagnosticsParams::new(uri.clone(), found, version)
            })
            .collect();
        self.0 = current;
        news
    }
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
