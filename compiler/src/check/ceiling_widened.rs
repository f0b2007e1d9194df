//! Comparing a ceiling with the one that was last reviewed.

use synsema_bytecode::capability::Anchors;
use synsema_grammar::ast::Span;

use super::{Kind, Subject};
use crate::grants::RequireLine;
use crate::manifest::{CeilingChange, Permission};
use crate::{CheckOptions, Diagnostic, Place, Project, ProjectFile, Severity};

rule! {
    /// A `require` line that allows more than the manifests given with `--baseline` do.
    ///
    /// One more line in a header is easy to miss in a large change. Every grant of a tool that has no
    /// manifest counts as new, and a computed scope counts as no scope. Once a person has agreed to
    /// the wider ceiling, write the baseline again with `synsema compile`.
    ///
    /// With a baseline in which `stock` has `require net("shop.example")`:
    ///
    /// ```synsema,wrong
    /// -- stock.syn
    /// intent: "Tells what is in stock."
    /// require net("*.example")
    ///
    /// export task stock()
    ///     give http_get("https://shop.example/stock")["body"]
    /// ```
    ///
    /// ```synsema,right
    /// -- stock.syn
    /// intent: "Tells what is in stock."
    /// require net("shop.example")
    ///
    /// export task stock()
    ///     give http_get("https://shop.example/stock")["body"]
    /// ```
    CEILING_WIDENED = "ceiling-widened", program: Error, tool: Error
}

const ACCEPT: &str =
    "narrow it, or have it reviewed and update the baseline with `synsema compile`";

pub(super) fn find(subject: &Subject<'_>) -> Vec<Diagnostic> {
    let &Subject { project, kind, options, .. } = subject;
    let Some(baseline) = &options.baseline else { return Vec::new() };
    let entry = project.entry();
    let name = project.name();
    let reviewed = baseline.get(name);
    if kind == Kind::Module || (kind == Kind::Program && reviewed.is_none()) {
        return Vec::new();
    }

    let report = |Widening { place, asked, is_computed }| {
        let message = match reviewed {
            Some(_) => format!("{asked} widens the ceiling of `{name}`"),
            None => format!("the tool `{name}` is not in the baseline, and has {asked}"),
        };
        let remark = match is_computed {
            true => "this could allow anything",
            false => "the baseline does not cover this",
        };
        Diagnostic::new(&CEILING_WIDENED, place, message).remark(remark).help(ACCEPT)
    };
    let old = reviewed.map(Vec::as_slice).unwrap_or_default();
    widenings(entry, old, &subject.anchors()).into_iter().map(report).collect()
}

/// A warning on each `require` of a tool that allows more than the ceiling that was approved.
pub fn beyond_approval(
    tool: &Project,
    approved: &[Permission],
    options: &CheckOptions,
) -> Vec<Diagnostic> {
    let report = |Widening { place, asked, .. }| {
        let message = format!("{asked} widens the approved ceiling of `{}`", tool.name());
        let finding = Diagnostic::new(&CEILING_WIDENED, place, message)
            .help("narrow it, or have a person review it with `synsema tools approve`");
        Diagnostic { severity: Severity::Warning, ..finding }
    };
    let anchors = options.anchors(&options.folder_of(tool.entry().path()));
    widenings(tool.entry(), approved, &anchors).into_iter().map(report).collect()
}

/// A `require` line that an earlier ceiling does not cover.
struct Widening {
    place: Place,
    /// As a message quotes it.
    asked: String,
    is_computed: bool,
}

fn widenings(entry: &ProjectFile, old: &[Permission], anchors: &Anchors) -> Vec<Widening> {
    let top_level = RequireLine::all(entry).filter(|&(_, is_top)| is_top);
    let (spans, ceiling): (Vec<Span>, Vec<Permission>) = top_level
        .filter_map(|(line, _)| Some((line.span, Permission::of(&line.requirement()?))))
        .unzip();
    let describe = |line: &Permission| {
        let place = entry.place(*spans.get(ceiling.element_offset(line)?)?);
        let grant = line.grant(&Anchors::default())?.require_line();
        let asked = match line.computed {
            true => format!("`{grant}` with a computed scope"),
            false => format!("`{grant}`"),
        };
        Some(Widening { place, asked, is_computed: line.computed })
    };
    let change = CeilingChange::between(old, &ceiling, anchors);
    change.widened.into_iter().filter_map(describe).collect()
}
