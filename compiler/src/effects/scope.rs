//! What is known, before a run, of the host, path or name that an effect touches.

use std::sync::Arc;

use synsema_bytecode::capability::{Anchors, Capability, Grant};

use super::Effect;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// The capability takes none, as with `time`.
    None,
    Unknown,
    /// This host, path or name, as a `require` line would spell it.
    Exact(Arc<str>),
    /// Some path that starts in this folder. A `..` in the rest can still lead out of it.
    Below(Arc<str>),
}

impl Effect {
    /// The scope that a manifest shows: `data/*` for some path in `data`.
    pub(crate) fn scope_text(&self) -> Option<String> {
        match &self.scope {
            Scope::None | Scope::Unknown => None,
            Scope::Exact(text) => Some(text.to_string()),
            Scope::Below(folder) => Some(format!("{folder}/*")),
        }
    }

    /// The narrowest grant that lets it through, if its scope is known.
    pub(crate) fn wanted(&self, anchors: &Anchors) -> Option<Grant> {
        let scope = self.scope_text();
        (self.scope != Scope::Unknown)
            .then(|| Grant::new(self.capability, scope.as_deref(), anchors).ok())?
    }

    /// Whether this grant can be the one that lets it through. If none can, it is denied.
    pub(crate) fn may_use(&self, grant: &Grant, anchors: &Anchors) -> bool {
        let is_exact =
            matches!(self.scope, Scope::Exact(_)) && self.capability != Capability::Secret;
        let wanted = self.wanted(anchors).filter(|_| is_exact);
        grant.capability().includes(self.capability)
            && wanted.is_none_or(|wanted| grant.covers_grant(&wanted))
    }
}
