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
        match (self.gate.protection(path), access) {
            (protection, Access::Read) if self.gate.is_rehearsal() => {
                protection == Protection::Private
                    || !path.starts_with(&self.gate.host().working_directory)
            }
            (Protection::Open, _) | (Protection::ReadOnly, Access::Read) => false,
            (_, Access::Write) => true,
            (Protection::Private, Access::Read) => !self.is_named(path),
        }
    }

    /// Whether a grant to read spells out this path, so that whoever approved it saw the name.
    fn is_named(&self, path: &Path) -> bool {
        (self.gate.ceiling.grants().iter())
            .filter(|grant| grant.capability().includes(Capability::FileRead))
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
