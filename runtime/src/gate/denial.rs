//! Why a use was denied, and who can change that.
//!
//! Invariant: a `require` line is suggested only if the host ceiling would let it through. A model
//! may be reading, and advice that cannot work sends it in circles.

use synsema_bytecode::capability::{Grant, Use};
use synsema_bytecode::catalog::{Attribute, Builtin};

use super::Gate;
use super::audit::ABOVE_HOST_CEILING;
use super::layers::LayerKind;

#[derive(Clone, Copy)]
pub(super) enum Denial {
    /// No `require` line covers it, and one could.
    Undeclared,
    /// No `require` line covers it, and the host would drop one that did.
    Undeclarable,
    /// A `require` line covers it, and the host does not.
    AboveHost,
    /// The host covers it, but not the whole of the `require` line that does.
    GrantAboveHost,
    /// The ceiling may cover it, but a block or tool does not.
    Layer(LayerKind),
    /// It is covered as written, but not where it leads.
    Link,
    /// It is covered, but the supervisor protects it.
    Protected,
}

impl Gate {
    /// Finds what stops a use that is not allowed.
    pub(super) fn diagnose(&self, wanted: &Use) -> Denial {
        let mut stopping_layers = self.layers.iter().filter(|layer| layer.stops(wanted));
        // No `require` line helps inside a block that stops the use, so a block is named first.
        if let Some(block) = stopping_layers.rfind(|layer| layer.kind != LayerKind::Tool) {
            return Denial::Layer(block.kind);
        }
        // No block stops it and the ceiling covers it, so only a tool is left.
        if self.ceiling.covers(wanted) {
            return Denial::Layer(LayerKind::Tool);
        }
        let is_declared = self.ceiling.dropped().iter().any(|grant| grant.covers(wanted));
        let host_would_admit = self.host.admits(&wanted.to_grant());
        match (is_declared, host_would_admit) {
            (false, true) => Denial::Undeclared,
            (false, false) => Denial::Undeclarable,
            (true, true) => Denial::GrantAboveHost,
            (true, false) => Denial::AboveHost,
        }
    }

    /// The error for [`Denial::Undeclared`], with a remark on each line that only seems to grant.
    pub(super) fn undeclared_message(&self, builtin: &str, wanted: &Use) -> String {
        let mut message = match self.grant_for_walk(builtin, wanted) {
            Some(tree) => format!(
                "Capability not granted: {wanted} — {}; if nothing below that path is used, `{}` \
                 is enough",
                how_to_declare(&tree.require_line()),
                wanted.to_grant().require_line()
            ),
            None => Denial::Undeclared.message(wanted, true),
        };
        let mut deeper =
            self.ceiling.grants().iter().filter_map(|it| it.at_any_depth(&self.anchors));
        if let Some(deeper) = deeper.find(|grant| grant.covers(wanted)) {
            let line = deeper.require_line();
            message += &format!("; `*` matches one name in a folder, and `{line}` any depth");
        }
        if self.fixtures.is_some() {
            message += "; a `require` inside a test grants nothing";
        }
        message
    }

    /// A builtin that walks a folder would get past a grant of the folder alone, and be denied again.
    fn grant_for_walk(&self, builtin: &str, wanted: &Use) -> Option<Grant> {
        let grant = wanted.to_grant();
        let is_whole_tree = grant.scope()?.ends_with("**");
        if is_whole_tree || !Builtin::named(builtin)?.has(Attribute::WalksFolder) {
            return None;
        }
        grant.with_all_below(&self.anchors).filter(|tree| self.host.admits(tree))
    }
}

impl Denial {
    /// The error that the program sees: the refusal, then a dash and the advice.
    pub(super) fn message(self, wanted: &Use, gives_advice: bool) -> String {
        let line = wanted.to_grant().require_line();
        let advice = match self {
            // Said even without advice, since no grant would help.
            Self::Protected => "the path is protected",
            _ if !gives_advice => return format!("Capability not granted: {wanted}"),
            Self::Undeclared => &how_to_declare(&line),
            Self::Undeclarable => "the program does not declare it, and its host does not offer it",
            Self::AboveHost => "it is above the host ceiling, which only the host can raise",
            Self::GrantAboveHost => &format!(
                "its grant is wider than the host ceiling and was dropped; `{line}` would pass"
            ),
            Self::Layer(LayerKind::Sandbox) => "nothing is granted inside `sandbox`",
            Self::Layer(LayerKind::SandboxUnder) => "it is outside the map of `sandbox under`",
            Self::Layer(LayerKind::Tool) => &format!(
                "under `call_tool`, the task itself must declare `{line}`, within what its caller holds"
            ),
            Self::Link => "a link leads it outside the grant, or it cannot be resolved",
        };
        format!("Capability not granted: {wanted} — {advice}")
    }

    /// The reason that the audit stream gives.
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::AboveHost | Self::GrantAboveHost => ABOVE_HOST_CEILING,
            Self::Layer(LayerKind::SandboxUnder) => "above sandbox ceiling (sandbox under)",
            Self::Protected => "a protected path",
            Self::Link => "resolves outside the grant through a link",
            Self::Undeclared | Self::Undeclarable | Self::Layer(_) => "No matching grant found",
        }
    }
}

fn how_to_declare(line: &str) -> String {
    format!("to allow it, add `{line}` at the top of the program")
}
