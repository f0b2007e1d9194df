//! Mistakes that leave a valid policy, or a part of one, with no effect.

use std::fmt;

use synsema_bytecode::capability::{Capability, RequestPattern, RequestRules};

use super::{Caller, Policy, approvers};
use crate::folder::{Folder, POLICY_FILE, Snapshot};

/// A mistake that makes a policy do less than its author meant.
#[derive(Clone, Debug)]
pub(crate) enum Slip {
    /// A file that is nearly named as the policy is.
    Misnamed(String),
    /// A masked name that looks like a list, or has a stray space.
    OddMask { caller: String, masked: String },
    /// A masked name that a source spells in another letter case.
    MaskInOtherCase { caller: String, masked: String, field: String },
    /// A pattern under this key whose host is outside its tool's ceiling.
    UngrantedHost { tool: String, key: &'static str, pattern: RequestPattern },
    /// A pattern of `reads` that `requests` lets no request reach.
    ReadNotAllowed { tool: String, pattern: RequestPattern },
    /// A caller with `trusted` and no `private`.
    NothingPrivate { caller: String },
    /// An item of `trusted` that is no host, file or database.
    CannotBeTrusted { caller: String, item: String },
    /// An entry of `approvers` that looks like a pattern, a list or a misspelt keyword.
    OddApprover { caller: String, entry: String },
}

pub(crate) fn slips(snapshot: &Snapshot, policy: Option<&Policy>) -> Vec<Slip> {
    let misnamed = Folder::at_root(snapshot.root()).misnamed_policies();
    let mut slips: Vec<_> = misnamed.into_iter().map(Slip::Misnamed).collect();

    let Some(policy) = policy else { return slips };
    slips.extend(mask_slips(snapshot, &policy.callers));
    slips.extend(policy.callers.iter().flat_map(trust_slips));
    slips.extend(policy.callers.iter().flat_map(approver_slips));
    for (tool, rules) in &policy.tools {
        slips.extend(ungranted_hosts(snapshot, tool, &rules.requests));
        slips.extend(reads_not_allowed(tool, &rules.requests));
    }
    slips
}

fn mask_slips(snapshot: &Snapshot, callers: &[Caller]) -> Vec<Slip> {
    let mut slips = Vec::new();
    // The sources are searched only if there is something to search for.
    if callers.iter().all(|caller| caller.mask.is_empty()) {
        return slips;
    }
    let fields = snapshot.field_names();
    for caller in callers {
        for masked in &caller.mask {
            if masked.contains(|character: char| character == ',' || character.is_whitespace()) {
                slips.push(Slip::OddMask { caller: caller.name.clone(), masked: masked.clone() });
            }
            let folded = masked.to_lowercase();
            for field in
                fields.difference(&caller.mask).filter(|field| field.to_lowercase() == folded)
            {
                slips.push(Slip::MaskInOtherCase {
                    caller: caller.name.clone(),
                    masked: masked.clone(),
                    field: field.clone(),
                });
            }
        }
    }
    slips
}

fn approver_slips(caller: &Caller) -> impl Iterator<Item = Slip> {
    let odd = caller.approvers.iter().filter(|entry| approvers::is_odd(entry));
    odd.map(|entry| Slip::OddApprover { caller: caller.name.clone(), entry: entry.clone() })
}

fn trust_slips(caller: &Caller) -> Vec<Slip> {
    if !caller.trusted.is_empty() && !caller.has_private_data() {
        return vec![Slip::NothingPrivate { caller: caller.name.clone() }];
    }
    let mut slips = Vec::new();
    for item in &caller.trusted {
        if item.grant.capability() != Capability::Net && !item.grant.keeps_data() {
            slips.push(Slip::CannotBeTrusted {
                caller: caller.name.clone(),
                item: item.written.clone(),
            });
        }
    }
    slips
}

fn ungranted_hosts(snapshot: &Snapshot, name: &str, rules: &RequestRules) -> Vec<Slip> {
    let mut slips = Vec::new();
    // The tool is compiled only if there is something to hold against its ceiling.
    if !rules.has_patterns() {
        return slips;
    }
    let Some(tool) = snapshot.tool(name).filter(|tool| !tool.is_broken()) else { return slips };
    let anchors = snapshot.anchors();
    let grants: Vec<_> = tool.ceiling().iter().filter_map(|line| line.grant(&anchors)).collect();

    let allowed = rules.allowed.as_deref().unwrap_or_default();
    for (key, patterns) in [("requests", allowed), ("reads", &rules.reads)] {
        for pattern in patterns {
            if !grants.iter().any(|grant| pattern.overlaps_grant(grant)) {
                slips.push(Slip::UngrantedHost {
                    tool: name.to_owned(),
                    key,
                    pattern: pattern.clone(),
                });
            }
        }
    }
    slips
}

fn reads_not_allowed(tool: &str, rules: &RequestRules) -> Vec<Slip> {
    let mut slips = Vec::new();
    let Some(allowed) = &rules.allowed else { return slips };
    for read in &rules.reads {
        if !allowed.iter().any(|pattern| pattern.overlaps(read)) {
            slips.push(Slip::ReadNotAllowed { tool: tool.to_owned(), pattern: read.clone() });
        }
    }
    slips
}

impl fmt::Display for Slip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misnamed(name) => {
                write!(f, "`{name}` is not read; the policy must be named exactly `{POLICY_FILE}`")
            }
            Self::OddMask { caller, masked } => write!(
                f,
                "caller {caller} masks `{masked}` as one name, with its space or comma; give each field its own quotes"
            ),
            Self::MaskInOtherCase { caller, masked, field } => write!(
                f,
                "caller {caller} masks `{masked}` and not `{field}`, which a tool names; letter case counts"
            ),
            Self::UngrantedHost { tool, key, pattern } => write!(
                f,
                "`{pattern}` in the `{key}` of {tool} matches nothing, since the tool has no `net` grant for that host"
            ),
            Self::OddApprover { caller, entry } => write!(
                f,
                "`{entry}` in the `approvers` of caller {caller} is taken to the letter; write one subject, one email address, `group:NAME` or `self`"
            ),
            Self::NothingPrivate { caller } => {
                write!(f, "caller {caller} has `trusted` and no `private`, so nothing is kept in")
            }
            Self::CannotBeTrusted { caller, item } => write!(
                f,
                "`{item}` in the `trusted` of caller {caller} has no effect; only a host, a file or a database can be trusted"
            ),
            Self::ReadNotAllowed { tool, pattern } => write!(
                f,
                "`{pattern}` is in the `reads` of {tool} and not in its `requests`, so it is denied; list it in both"
            ),
        }
    }
}
