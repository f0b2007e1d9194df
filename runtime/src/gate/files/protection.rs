//! What a supervisor keeps from a program, whatever its grants.

use std::path::Path;

use synsema_bytecode::capability::Capability;

use super::Files;
use super::permit::Access;
use super::place::LastLink;
use crate::gate::Protection;

impl Files<'_> {
    /// Whether the supervisor forbids this access to an absolute path.
    pub(super) fn is_protected(&self, access: Access, path: &Path) -> bool {
        let is_rehearsal = self.gate.mode.is_rehearsal();
        if is_rehearsal && access.reads() && !path.starts_with(&self.gate.host().working_directory)
        {
            return true;
        }
        match self.gate.protection(path) {
            Protection::Open => false,
            Protection::ReadOnly => access.writes(),
            Protection::Private => {
                access.writes() || is_rehearsal || !self.is_named(access.capability(), path)
            }
        }
    }

    /// Whether a grant to read spells out this path, so that whoever approved it saw the name.
    fn is_named(&self, capability: Capability, path: &Path) -> bool {
        (self.gate.ceiling.grants().iter())
            .filter(|grant| grant.capability().includes(capability))
            .filter_map(|grant| grant.fixed_path())
            .any(|fixed| {
                let fixed = Path::new(fixed.as_str());
                fixed == path || self.find(fixed, LastLink::Itself).is_ok_and(|it| it.real == path)
            })
    }

    /// Whether a path may be written, and leads nowhere but where it says.
    pub(in crate::gate) fn may_write_exactly(&self, path: &Path) -> bool {
        self.find(path, LastLink::Itself).is_ok_and(|place| place.real == path)
            && self.may(Access::Write, path)
    }
}
