//! A tool in a reviewer's words.

use std::collections::BTreeSet;

use synsema_bytecode::capability::Capability;
use synsema_compiler::Diagnostic;
use synsema_compiler::internal::{Interface, Parameter, TypeSource};
use synsema_compiler::manifest::{Effect, Manifest, Permission};

use super::describe_change;
use crate::approval::ceiling::{describe_ceiling, describe_grant};
use crate::approval::{Change, Section, Tone, ToolReview};

pub(super) fn section(review: &ToolReview) -> Section {
    let heading = format!("{}: {}", review.name, describe_change(review.change));
    let Some(tool) = review.tool else { return Section::new(Tone::Name, &heading) };
    if tool.is_broken() {
        let heading = format!("{heading}, and broken, so it will not run");
        let errors: Vec<_> = tool.errors.iter().map(describe_error).collect();
        let mut section = Section::new(Tone::Caution, &heading);
        section.add_field(Tone::Caution, "errors", &errors);
        return section;
    }

    let mut section = Section::new(Tone::Name, &heading);
    let mut ceiling: Vec<_> = tool.ceiling().iter().map(explain_grant).collect();
    if ceiling.is_empty() {
        ceiling.push(describe_ceiling(&[]));
    }
    section.add_grants(Tone::Plain, "it can touch", &ceiling);
    // All that a new tool has is new, and was listed a line ago.
    if review.change == Change::Changed {
        let widened: Vec<_> = review.widened.iter().map(explain_grant).collect();
        section.add_grants(Tone::Alarm, "widened", &widened);
    }
    let narrowed: Vec<_> = review.narrowed.iter().map(describe_grant).collect();
    section.add_grants(Tone::Safe, "narrowed", &narrowed);
    if let Some(interface) = tool.project.interface() {
        add_interface(&mut section, interface);
    }
    if let Some(manifest) = &tool.manifest {
        add_behaviour(&mut section, manifest);
    }
    section
}

/// The grants that need no remark come first, and each of the others is set apart.
pub(super) fn describe_widening(review: &ToolReview) -> String {
    let is_plain = |grant: &&Permission| explain_grant(grant) == describe_grant(grant);
    let (plain, remarked): (Vec<_>, Vec<_>) = review.widened.iter().partition(is_plain);

    let mut parts = Vec::new();
    if !plain.is_empty() {
        parts.push(plain.into_iter().map(describe_grant).collect::<Vec<_>>().join(", "));
    }
    parts.extend(remarked.into_iter().map(explain_grant));
    format!("{} gains {}", review.name, parts.join("; "))
}

/// This is what is enforced, which a tag in the diff may only seem to be.
fn add_interface(section: &mut Section, interface: &Interface) {
    let parameters: Vec<_> = interface.parameters.iter().map(describe_parameter).collect();
    section.add_field(Tone::Plain, "it takes", &parameters);
    let result = interface.result.as_ref().map(|result| result.ty.to_string());
    section.add_field(Tone::Plain, "it gives", result.as_slice());
}

fn describe_parameter(parameter: &Parameter) -> String {
    let Parameter { name, ty, .. } = parameter;
    let optional = if parameter.is_optional { " (optional)" } else { "" };
    match parameter.source {
        TypeSource::Declared => format!("{name}{optional}: {ty}"),
        TypeSource::Default => format!("{name}{optional}: {ty}, like its default; not enforced"),
        TypeSource::Missing => format!("{name}{optional}: no type, so any value"),
    }
}

fn add_behaviour(section: &mut Section, manifest: &Manifest) {
    let steered = manifest.effects.iter().filter(|effect| !effect.steered_by.is_empty());
    let steered: BTreeSet<_> = steered.map(describe_steering).collect();
    section.add_field(Tone::Plain, "arguments", &Vec::from_iter(steered));

    let warnings = manifest.warnings.iter().map(|warning| {
        format!("{}:{}: {} [{}]", warning.file, warning.line, warning.message, warning.rule)
    });
    section.add_field(Tone::Caution, "warnings", &Vec::from_iter(warnings));
    section.add_field(Tone::Plain, "intent", manifest.description.as_slice());
}

fn describe_steering(effect: &Effect) -> String {
    let Effect { cap, builtin, file, line, steered_by, .. } = effect;
    format!("`{}` can steer {cap} in {builtin} ({file}:{line})", steered_by.join("`, `"))
}

fn describe_error(error: &Diagnostic) -> String {
    let place = &error.primary.place;
    let start = place.start();
    format!(
        "{}:{}:{}: {} [{}]",
        place.path, start.line, start.column, error.message, error.rule.name
    )
}

/// A grant, with what it means where its spelling understates that.
fn explain_grant(grant: &Permission) -> String {
    use Capability::{Db, DbRead, Exec, File, FileRead, FileWrite, Net, Reveal};
    let is_unscoped = grant.scope.as_deref().is_none_or(|scope| scope == "*");
    let meaning = match grant.cap {
        Exec => "can do anything you can; the tool is not confined",
        Reveal => "can read a secret's text",
        Net if is_unscoped => "any public host",
        File if is_unscoped => "reads and writes any file",
        FileRead if is_unscoped => "reads any file",
        FileWrite if is_unscoped => "writes any file",
        Db if is_unscoped => "any database",
        DbRead if is_unscoped => "reads any database",
        File => "reads and writes",
        _ => return describe_grant(grant),
    };
    format!("{}  <- {meaning}", describe_grant(grant))
}
