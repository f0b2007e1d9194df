//! What a policy allows that the approved one did not.
//!
//! Invariant: when in doubt, a change is a widening.

use super::{Caller, Mode, RuleWidening, flow};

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

impl Gain {
    /// The key of a caller's table that gives it.
    pub(crate) fn key(&self) -> &'static str {
        match self {
            Self::Users(_) => "users",
            Self::Tool(_) => "tools",
            Self::Grant(_) | Self::WholeCeilings => "grants",
            Self::Field(_) => "mask",
            Self::Mode(_) => "mode",
            Self::Unattended(_) => "unattended",
        }
    }
}

/// Compares the approved callers with those that there are now, if there is still a policy.
pub(crate) fn widenings(approved: &[Caller], callers: Option<&[Caller]>) -> Vec<PolicyWidening> {
    let Some(callers) = callers else { return vec![PolicyWidening::Removed] };
    let mut widenings = Vec::new();
    for new in callers {
        for gain in gains(&as_approved(approved, new), new) {
            widenings.push(PolicyWidening::Caller(new.name.clone(), gain));
        }
    }
    widenings
}

/// The same for the groups, the approvers, the rates and the private data of callers.
pub(super) fn caller_rule_widenings(approved: &[Caller], callers: &[Caller]) -> Vec<RuleWidening> {
    let mut widenings = Vec::new();
    for new in callers {
        let old = as_approved(approved, new);
        let groups: Vec<_> = new.groups.difference(&old.groups).cloned().collect();
        if !groups.is_empty() {
            widenings.push(RuleWidening::GainsGroups { caller: new.name.clone(), groups });
        }
        let approvers: Vec<_> = new.approvers.difference(&old.approvers).cloned().collect();
        if !approvers.is_empty() {
            widenings.push(RuleWidening::GainsApprovers { caller: new.name.clone(), approvers });
        }
        if let Some(old) = old.rate
            && old.is_raised_by(new.rate)
        {
            let caller = new.name.clone();
            widenings.push(RuleWidening::RaisesCallerRate { caller, old, new: new.rate });
        }
        widenings.extend(flow::widenings(&old, new));
    }
    widenings
}

/// A caller that is new had no rights.
fn as_approved(approved: &[Caller], new: &Caller) -> Caller {
    let position = approved.binary_search_by(|old| old.name.cmp(&new.name)).ok();
    let old = position.and_then(|position| approved.get(position));
    old.cloned().unwrap_or_else(|| Caller::without_rights(new.name.clone()))
}

fn gains(old: &Caller, new: &Caller) -> Vec<Gain> {
    let mut gains = Vec::new();
    gains.extend(new.users.difference(&old.users).cloned().map(Gain::Users));
    gains.extend(new.tools.difference(&old.tools).cloned().map(Gain::Tool));
    if let Some(grants) = &new.grants {
        let wider = grants.iter().filter(|item| !old.holds(&item.grant));
        gains.extend(wider.map(|item| Gain::Grant(item.written.clone())));
    } else if old.grants.is_some() {
        gains.push(Gain::WholeCeilings);
    }
    gains.extend(old.mask.difference(&new.mask).cloned().map(Gain::Field));
    if new.mode > old.mode {
        gains.push(Gain::Mode(new.mode));
    }
    gains.extend(new.unattended.difference(&old.unattended).cloned().map(Gain::Unattended));
    gains
}
