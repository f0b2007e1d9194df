//! A caller's `approvers`: who may see and decide its plans.
//!
//! Invariant: a signed-in person has no right that the approved policy does not give them.

use std::collections::BTreeSet;

use super::{Caller, Policy};
use crate::model::{Actor, Person, Scope};

/// The entry that lets each user decide their own plans.
const SELF: &str = "self";
const GROUP_PREFIX: &str = "group:";

/// What one actor may do with a toolbox's plans and its log.
pub(crate) enum Rights {
    /// Those of the system user, who could use the command line instead.
    Everything,
    /// Those that these callers give to this person.
    Given(Person, Vec<Caller>),
}

/// What an actor who may see a plan may do with it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct PlanRights<'a> {
    /// Present if they see it only as its user, and so under this mask.
    pub(crate) own_mask: Option<&'a BTreeSet<String>>,
    pub(crate) may_decide: bool,
    pub(crate) may_undo: bool,
}

impl Rights {
    /// `approved_policy` is asked only for a person.
    pub(crate) fn of<E>(
        actor: &Actor,
        approved_policy: impl FnOnce() -> Result<Option<Policy>, E>,
    ) -> Result<Self, E> {
        match actor {
            Actor::SystemUser(_) => Ok(Self::Everything),
            Actor::Person(person) => {
                Ok(Self::Given(person.clone(), approved_policy()?.unwrap_or_default().callers))
            }
        }
    }

    /// Whether they may see all of a caller's plans and audit entries.
    pub(crate) fn oversees(&self, caller: &str) -> bool {
        let Self::Given(person, callers) = self else { return true };
        callers.iter().any(|known| known.name == caller && known.lists(person))
    }

    /// Whether they oversee any caller, and so may read the tools.
    pub(crate) fn oversees_any(&self) -> bool {
        self.log_scopes().is_none_or(|scopes| !scopes.is_empty())
    }

    /// Their rights over a plan that was made for this caller and this user, unless they may not see it.
    pub(crate) fn over_plan(&self, caller: &str, user: Option<&str>) -> Option<PlanRights<'_>> {
        let Self::Given(person, callers) = self else {
            return Some(PlanRights { own_mask: None, may_decide: true, may_undo: true });
        };
        let caller = callers.iter().find(|known| known.name == caller)?;
        let is_own = user.is_some_and(|user| person.is_called(user));
        let may_decide_own = caller.approvers.contains(SELF);

        if caller.lists(person) {
            let may_decide = !is_own || may_decide_own;
            return Some(PlanRights { own_mask: None, may_decide, may_undo: !is_own });
        }
        if is_own && may_decide_own {
            let own_mask = Some(&caller.mask);
            return Some(PlanRights { own_mask, may_decide: true, may_undo: false });
        }
        None
    }

    /// Where the audit entries that they may see are. With none, that is everywhere.
    pub(crate) fn log_scopes(&self) -> Option<Vec<Scope>> {
        let Self::Given(person, callers) = self else { return None };
        let overseen = callers.iter().filter(|caller| caller.lists(person));
        Some(overseen.map(|caller| Scope { caller: caller.name.clone(), user: None }).collect())
    }

    /// The same for plans, which adds their own.
    pub(crate) fn plan_scopes(&self) -> Option<Vec<Scope>> {
        let Self::Given(person, callers) = self else { return None };
        let mut scopes = self.log_scopes()?;
        for caller in callers.iter().filter(|caller| caller.approvers.contains(SELF)) {
            for name in person.names() {
                scopes.push(Scope { caller: caller.name.clone(), user: Some(name.clone()) });
            }
        }
        Some(scopes)
    }
}

impl Caller {
    fn lists(&self, person: &Person) -> bool {
        // A subject that is spelt like a group, or like `self`, gains nothing by that.
        self.approvers.iter().any(|entry| match entry.strip_prefix(GROUP_PREFIX) {
            Some(group) => person.groups.iter().any(|own| own == group),
            None => entry != SELF && person.is_called(entry),
        })
    }
}

/// Whether an entry looks like a pattern, a list or a misspelt keyword. It is taken to the letter.
pub(super) fn is_odd(entry: &str) -> bool {
    if let Some(group) = entry.strip_prefix(GROUP_PREFIX) {
        return group.is_empty() || group != group.trim() || group.contains('*');
    }
    let folded = entry.to_ascii_lowercase();
    entry.is_empty()
        || entry.contains(['*', ',', ' '])
        || (folded == SELF && entry != SELF)
        || folded.starts_with(GROUP_PREFIX)
        || folded.starts_with("groups:")
}

/// An entry, with what it means where its spelling understates that.
pub(crate) fn explain_approver(entry: &str) -> String {
    if entry == SELF {
        return format!("{SELF}  <- each user decides their own plans");
    }
    entry.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rights(approvers: &[&str], subject: &str, email: Option<&str>, group: &str) -> Rights {
        let mut caller = Caller::without_rights("support".into());
        caller.approvers = approvers.iter().map(|&entry| entry.to_owned()).collect();
        let email = email.map(str::to_owned);
        let person = Person { subject: subject.into(), email, groups: vec![group.into()] };
        Rights::Given(person, vec![caller])
    }

    #[test]
    fn an_entry_is_a_subject_an_email_address_or_a_group() {
        for (entry, is_listed) in [
            ("u-1", true),
            ("U-1", false),
            ("Lea@Shop.example", true),
            ("group:leads", true),
            ("leads", false),
            ("group:u-1", false),
            ("*", false),
        ] {
            let rights = rights(&[entry], "u-1", Some("lea@shop.example"), "leads");
            assert_eq!(rights.oversees("support"), is_listed, "{entry}");
            assert!(!rights.oversees("till"));
        }
    }

    #[test]
    fn a_subject_cannot_pose_as_a_group_or_as_self() {
        for entry in ["group:leads", "self"] {
            assert!(!rights(&[entry], entry, None, "").oversees_any(), "{entry}");
        }
    }

    #[test]
    fn nobody_decides_their_own_plan_without_self_or_ever_undoes_it() {
        for (approvers, user, wanted) in [
            (&["u-1"][..], "c-ana", Some((false, true, true))),
            (&["u-1"], "u-1", Some((false, false, false))),
            (&["u-1"], "LEA@shop.example", Some((false, false, false))),
            (&["u-1", "self"], "u-1", Some((false, true, false))),
            (&["self"], "u-1", Some((true, true, false))),
            (&["self"], "c-ana", None),
            (&[], "u-1", None),
        ] {
            let rights = rights(approvers, "u-1", Some("lea@shop.example"), "");
            let found = rights.over_plan("support", Some(user));
            let found = found.map(|it| (it.own_mask.is_some(), it.may_decide, it.may_undo));
            assert_eq!(found, wanted, "{approvers:?} {user}");
        }
    }

    #[test]
    fn patterns_lists_and_misspelt_keywords_are_odd() {
        for entry in ["*@shop.example", "a, b", "Self", "groups:leads", "group:", "group: leads"] {
            assert!(is_odd(entry), "{entry}");
        }
        for entry in ["lea@shop.example", "self", "group:Support Leads", "auth0|17"] {
            assert!(!is_odd(entry), "{entry}");
        }
    }
}
