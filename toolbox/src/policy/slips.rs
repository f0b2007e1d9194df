//! Mistakes that leave a valid policy, or a part of one, with no effect.

use std::fmt;

use super::Policy;
use crate::folder::{Folder, POLICY_FILE, Snapshot};

/// A mistake that lets a caller have more than its author meant.
#[derive(Clone, Debug)]
pub(crate) enum Slip {
    /// A file that is nearly named as the policy is.
    Misnamed(String),
    /// A masked name that looks like a list, or has a stray space.
    OddMask { caller: String, masked: String },
    /// A masked name that a source spells in another letter case.
    MaskInOtherCase { caller: String, masked: String, field: String },
}

pub(crate) fn slips(snapshot: &Snapshot, policy: Option<&Policy>) -> Vec<Slip> {
    let misnamed = Folder::at_root(snapshot.root()).misnamed_policies();
    let mut slips: Vec<_> = misnamed.into_iter().map(Slip::Misnamed).collect();

    let callers = policy.map_or(&[][..], |policy| &policy.callers);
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
        }
    }
}
