//! The rules that hold what a program declares against what it does.

pub(super) mod broad_grant;
mod ceiling;
pub(super) mod computed_scope;
pub(super) mod exfiltration_path;
mod header;
pub(super) mod hidden_require;
pub(super) mod ignored_path;
pub(super) mod late_require;
pub(super) mod missing_grant;
mod needs;
pub(super) mod read_only_write;
mod screening;
pub(super) mod steered_effect;
pub(super) mod unused_grant;

use super::{Kind, Subject};
use crate::effects::Effect;
use crate::grants::RequireLine;
use crate::{CheckOptions, Diagnostic, Project};
use ceiling::{Ceiling, Line};
use header::Header;
use needs::Needs;

pub(super) fn find(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let &Subject { project, kind, .. } = subject;
    // A line that did not parse may be the grant that covers the rest.
    if kind == Kind::Module || !project.entry().source().faults().is_empty() {
        return Vec::new();
    }
    let header = Header::of(project.entry());
    let ceiling = Ceiling::of(subject);
    let effects = project.effects();
    let needs = Needs::of(project, &ceiling, effects);

    let mut found = hidden_require::find(project, &header, &ceiling);
    found.extend(late_require::find(&header, &ceiling));
    found.extend(computed_scope::find(&ceiling));
    found.extend(ignored_path::find(&ceiling));
    found.extend(read_only_write::find(project, effects));
    found.extend(missing_grant::find(subject, &header, &ceiling, effects));
    found.extend(unused_grant::find(&ceiling, &needs));
    if kind == Kind::Tool {
        found.extend(broad_grant::find(subject, &ceiling, &needs));
        found.extend(steered_effect::find(project, &ceiling, effects));
        found.extend(exfiltration_path::find(&ceiling));
    }
    found
}

/// The reachable effects that a `require` of the entry file may be the one to cover.
pub(crate) fn served_by<'a>(
    project: &'a Project,
    options: &CheckOptions,
    line: RequireLine<'_>,
) -> Vec<&'a Effect> {
    let kind = Kind::of(project.entry(), options);
    let ceiling = Ceiling::of(&Subject { project, kind, options, new_files: Vec::new() });
    let Some(line) = Line::new(line, &ceiling.anchors) else { return Vec::new() };
    project.effects().reachable().filter(|effect| ceiling.may_serve(&line, effect)).collect()
}
