//! Effects that the gate will refuse.

use std::cell::LazyCell;

use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_bytecode::catalog::Attribute;
use synsema_grammar::ast::StmtKind;

use super::ceiling::Ceiling;
use super::header::Header;
use super::screening;
use crate::check::{Kind, Subject};
use crate::effects::{Effect, Effects, Scope};
use crate::{Diagnostic, Fix, Project, Safety};

rule! {
    /// An effect that is certain to be denied.
    ///
    /// No line of the ceiling can cover it, so it fails on the day that it first runs. A program
    /// holds `time` without asking; a tool has to declare it.
    ///
    /// `try` does not excuse it, since a `recover` only hides the fault. A denial under
    /// `assert_error` or `sandbox` is taken to be meant, except in a tool that does not declare the
    /// capability at all.
    ///
    /// ```synsema,wrong
    /// print(read_file("prices.csv"))
    /// ```
    ///
    /// ```synsema,right
    /// require file.read("prices.csv")
    /// print(read_file("prices.csv"))
    /// ```
    MISSING_GRANT = "missing-grant", program: Error, tool: Error
}

pub(super) fn find(
    &Subject { project, kind, .. }: &Subject<'_>,
    header: &Header<'_>,
    ceiling: &Ceiling<'_>,
    effects: &Effects,
) -> Vec<Diagnostic> {
    let may_screen = LazyCell::new(|| project.files().iter().any(screening::may_screen));
    let is_uncovered = |effect: &&Effect| {
        !ceiling.is_ambient(effect.capability)
            && !ceiling.lines.iter().any(|line| ceiling.may_serve(line, effect))
    };
    let is_mistake = |effect: &&Effect| {
        if ceiling.lines.iter().any(|line| effect.may_use_kind(line.capability())) {
            effect.is_certain && !(*may_screen && screening::is_handed_down(project, effect))
        } else if is_in_test(project, effect) {
            // A tool's tests are not run by its host, so they hold the clock as a program does.
            effect.is_certain && effect.capability != Capability::Time
        } else {
            // A program may provoke a denial to see that it happens. A tool has no such reason.
            effect.is_certain
                || (kind == Kind::Tool && !effect.is_incidental && is_call(project, effect))
        }
    };
    let denied = effects.reachable().filter(is_uncovered).filter(is_mistake);
    denied.map(|effect| report(project, header, ceiling, effect)).collect()
}

fn is_call(project: &Project, effect: &Effect) -> bool {
    project.file(effect.file).source().excerpt(effect.span) != effect.builtin.entry().name
}

fn is_in_test(project: &Project, effect: &Effect) -> bool {
    let source = project.file(effect.file).source();
    source
        .top_level_around(effect.span)
        .is_some_and(|id| matches!(source.tree()[id].kind, StmtKind::Test { .. }))
}

fn report(
    project: &Project,
    header: &Header<'_>,
    ceiling: &Ceiling<'_>,
    effect: &Effect,
) -> Diagnostic {
    let entry = project.entry().path();
    let wanted = grant_to_add(effect).map(|grant| grant.require_line());
    let line = wanted.clone().unwrap_or_else(|| {
        format!("require {}(\"{}\")", effect.capability, placeholder(effect.capability))
    });
    let target = if effect.file == 0 { String::new() } else { format!(" in `{entry}`") };
    let builtin = effect.builtin.entry().name;
    let message = format!("`{builtin}` will be denied without `{line}`{target}");
    let place = project.file(effect.file).place(effect.span);
    let error = Diagnostic::new(&MISSING_GRANT, place, message).remark("no grant covers this");
    let mut help = format!("if it is meant, add that line to the header of `{entry}`");
    if needs_remark_on_depth(ceiling, effect) {
        help += "; `*` matches one name in a folder, and `**` any depth";
    }
    match wanted {
        Some(line) => error.help(help).fix(Fix::new(
            Safety::Widens,
            format!("add `{line}`"),
            [header.add(&line)],
        )),
        None => error.help(format!("{help}, with the narrowest scope that will do")),
    }
}

fn grant_to_add(effect: &Effect) -> Option<Grant> {
    // With no anchors, `~` stays as it was written.
    let anchors = Anchors::default();
    let grant = effect.wanted(&anchors)?;
    if !effect.builtin.has(Attribute::WalksFolder) {
        return Some(grant);
    }
    // With the folder alone, the walk would start and then be denied.
    match effect.scope {
        Scope::Below(_) => grant.at_any_depth(&anchors),
        _ => grant.with_all_below(&anchors),
    }
}

/// Whether the advice holds a `*`, or a line of the ceiling would do with `**` in place of its `*`.
fn needs_remark_on_depth(ceiling: &Ceiling<'_>, effect: &Effect) -> bool {
    if matches!(effect.scope, Scope::Below(_)) {
        return true;
    }
    let grants = ceiling.lines.iter().filter_map(|line| line.grant.as_ref());
    let mut deeper = grants.filter_map(|grant| grant.at_any_depth(&ceiling.anchors));
    deeper.any(|grant| effect.may_use(&grant, &ceiling.anchors))
}

fn placeholder(capability: Capability) -> &'static str {
    match capability {
        Capability::Net => "HOST",
        Capability::FileRead | Capability::FileWrite | Capability::Db | Capability::DbRead => {
            "PATH"
        }
        Capability::Exec => "COMMAND",
        _ => "NAME",
    }
}
