//! Comparing a ceiling with the one that was last reviewed.

use synsema_bytecode::capability::Anchors;
use synsema_grammar::ast::Span;

use super::{Kind, Subject};
use crate::Diagnostic;
use crate::grants::RequireLine;
use crate::manifest::{CeilingChange, Permission};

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
    let (entry, name) = (project.entry(), project.name());
    let reviewed = baseline.get(name);
    if kind == Kind::Module || (kind == Kind::Program && reviewed.is_none()) {
        return Vec::new();
    }

    let top_level = RequireLine::all(entry).filter(|&(_, is_top)| is_top);
    let (spans, ceiling): (Vec<Span>, Vec<Permission>) = top_level
        .filter_map(|(line, _)| Some((line.span, Permission::of(&line.requirement()?))))
        .unzip();
    let old = reviewed.map(Vec::as_slice).unwrap_or_default();
    let change = CeilingChange::between(old, &ceiling, &subject.anchors());

    let report = |line: &Permission| {
        let span = *spans.get(ceiling.element_offset(line)?)?;
        let grant = line.grant(&Anchors::default())?.require_line();
        let (asked, remark) = match line.computed {
            true => (format!("`{grant}` with a computed scope"), "this could allow anything"),
            false => (format!("`{grant}`"), "the baseline does not cover this"),
        };
        let message = match reviewed {
            Some(_) => format!("{asked} widens the ceiling of `{name}`"),
            None => format!("the tool `{name}` is not in the baseline, and has {asked}"),
        };
        Some(
            Diagnostic::new(&CEILING_WIDENED, entry.place(span), message)
                .remark(remark)
                .help(ACCEPT),
        )
    };
    change.widened.into_iter().filter_map(report).collect()
}
