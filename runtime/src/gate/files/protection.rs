//! What a supervisor keeps from a program, whatever its grants.

use std::path::Path;

use synsema_bytecode::capability::Capability;

use super::access::{Access, Files};
use super::place::LastLink;
use crate::gate::Protection;

impl Files<'_> {
    /// Whether the supervisor forbids this access to an absolute path.
    pub(super) fn is_protected(&self, access: Access, path: &Path) -> bool {
        // Nobody has approved a rehearsal's grants, so they open nothing outside its own folder.
        let is_rehearsal = self.gate.mode.is_rehearsal();
        if is_rehearsal && access.reads() && !path.starts_with(&self.gate.host().working_directory)
        {
            return true;
        }
        match self.gate.protection(path) {
            Protection::Open => false,
            Protection::ReadOnly => access.writes(),
            Protection::Private if access.writes() || is_rehearsal => true,
            // A wildcard is not enough: whoever approved the grant must have seen the name.
            Protection::Private => !self.is_named_by_grant(access.capability(), path),
        }
    }

    /// Whether a grant of the ceiling spells out this path.
    fn is_named_by_grant(&self, capability: Capability, path: &Path) -> bool {
        for grant in self.gate.ceiling.grants() {
            if !grant.capability().includes(capability) {
                continue;
            }
            let Some(fixed) = grant.fixed_path() else { continue };
            let fixed = Path::new(fixed.as_str());
            if fixed == path {
                return true;
            }
            // The grant may reach the same name through a link to one of its folders.
            if self.find(fixed, LastLink::Itself).is_ok_and(|place| place.real == path) {
                return true;
            }
        }
        false
    }
}
