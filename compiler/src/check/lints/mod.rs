//! The rules about names, calls and text, as opposed to grants.
//!
//! Invariant: what follows from one file's bytes is worked out once and kept with the file. A later
//! check pays only for what depends on its path or on other files.

pub(super) mod deceptive_text;
pub(super) mod deprecated;
mod finding;
pub(super) mod ignored_tag;
pub(super) mod implicit_result;
pub(super) mod lampson_signature;
pub(super) mod length_field;
pub(super) mod lost_write;
mod members;
pub(super) mod non_ascii_parameter;
pub(super) mod or_default;
mod outside_test;
mod request_options;
mod silence;
mod suggest;
pub(super) mod tool_shape;
pub(super) mod unfilled_hole;
pub(super) mod unknown_name;
pub(super) mod unreachable;
pub(super) mod unsupported;
pub(super) mod unused_name;
mod walk;
pub(super) mod wrong_arguments;

use super::{Kind, Subject};
use crate::{Diagnostic, SourceFile};
use finding::Finding;
use members::Members;
use silence::Silences;

/// What these rules find in a project.
pub(super) fn find(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for &(_, file) in &subject.new_files {
        let lints = file.source().lints();
        found.extend(lints.findings.iter().map(|finding| finding.clone().in_file(file)));
        found.extend(members::across_modules(subject.project, file));
    }
    if subject.kind != Kind::Module {
        found.extend(outside_test::find(subject.project));
    }
    if subject.kind == Kind::Tool {
        let entry = subject.project.entry();
        let mut findings = tool_shape::find(entry);
        if let Some(task) = tool_shape::entry_task(entry) {
            findings.extend(implicit_result::find(entry.tree(), task));
            if subject.options.lampson {
                findings.extend(lampson_signature::find(entry.source(), task));
            }
        }
        if let Some(interface) = subject.project.interface() {
            findings.extend(non_ascii_parameter::find(interface));
            findings.extend(ignored_tag::find(interface));
        }
        entry.source().lints().silences.apply(entry.source(), &mut findings);
        found.extend(findings.into_iter().map(|finding| finding.in_file(entry)));
    }
    found
}

/// What these rules know from one file alone.
pub(crate) struct FileLints {
    findings: Vec<Finding>,
    members: Members,
    silences: Silences,
}

impl FileLints {
    pub(crate) fn of(source: &SourceFile) -> Self {
        // A line that did not parse may bind, use or export any name.
        let (mut findings, members) =
            if source.faults().is_empty() { walk::file(source) } else { Default::default() };
        findings.extend(deceptive_text::in_text(source.text()));
        let silences = Silences::of(source);
        silences.apply(source, &mut findings);
        Self { findings, members, silences }
    }
}
