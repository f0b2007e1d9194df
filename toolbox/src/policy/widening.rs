//! What a policy allows that the approved one did not.
//!
//! Invariant: when in doubt, a change is a widening.

use std::collections::BTreeSet;

use synsema_bytecode::capability::Anchors;

use super::{Caller, Mode, file};

/// One way in which a policy allows more.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PolicyWidening {
    /// The policy is gone, and with it every limit on callers.
    Removed,
    /// The caller of this name has more.
    Caller(String, Gain),
}

/// What a caller gains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Gain {
    /// The users that this glob matches.
    Users(String),
    /// A tool.
    Tool(String),
    /// A grant, as it is written.
    Grant(String),
    /// All that its tools' ceilings allow.
    WholeCeilings,
    /// The sight of a field that was masked.
    Field(String),
    /// A mode that stops fewer changes.
    Mode(Mode),
    /// The changes of this tool, with no person asked.
    Unattended(String),
}

/// Compares the text of an approved policy with the callers that there are now, if there are any.
pub(crate) fn widenings(
    approved: &[u8],
    callers: Option<&[Caller]>,
    anchors: &Anchors,
) -> Vec<PolicyWidening> {
    let Some(callers) = callers else { return vec![PolicyWidening::Removed] };
    // Its tools may be gone by now. If it does not read, it allowed nothing.
    let approved = file::read(approved, anchors, |_| true).unwrap_or_default();
    let of_caller = |new: &Caller| {
        let nobody = Caller::without_rights(new.name.clone());
        let position = approved.binary_search_by(|old| old.name.cmp(&new.name)).ok();
        let gains = gains(position.and_then(|it| approved.get(it)).unwrap_or(&nobody), new);
        gains.into_iter().map(move |gain| PolicyWidening::Caller(nobody.name.clone(), gain))
    };
    callers.iter().flat_map(of_caller).collect()
}

fn gains(old: &Caller, new: &Caller) -> Vec<Gain> {
    let beyond = |these: &BTreeSet<String>, those: &BTreeSet<String>| (these - those).into_iter();
    let mut gains = Vec::from_iter(beyond(&new.users, &old.users).map(Gain::Users));
    gains.extend(beyond(&new.tools, &old.tools).map(Gain::Tool));
    match &new.grants {
        Some(grants) => {
            let wider = grants.iter().filter(|it| !old.holds(&it.grant));
            gains.extend(wider.map(|it| Gain::Grant(it.written.clone())));
        }
        None => gains.extend(old.grants.as_ref().map(|_| Gain::WholeCeilings)),
    }
    gains.extend(beyond(&old.mask, &new.mask).map(Gain::Field));
    gains.extend((new.mode > old.mode).then_some(Gain::Mode(new.mode)));
    gains.extend(beyond(&new.unattended, &old.unattended).map(Gain::Unattended));
    gains
}
