//! The ceiling as Landlock rules.
//!
//! Landlock knows no globs and cannot name what does not exist, so a grant opens whole folders.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, BitFlags, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, RulesetStatus, Scope, make_bitflags,
};
use synsema_bytecode::capability::{Capability, Grant};

use super::{Confinement, Gate, Wall, system_files};
use crate::gate::files::Files;

/// What Linux 6.12 offers. An older kernel enforces the part that it knows.
const VERSION: ABI = ABI::V6;

const READ: Rights = make_bitflags!(AccessFs::{ReadFile | ReadDir});
/// Deleting a tree lists it first.
const WRITE: Rights = make_bitflags!(AccessFs::{
    WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | ReadDir
});

type Rights = BitFlags<AccessFs>;
/// What may be done to each file, or below each folder.
type Rules = BTreeMap<PathBuf, Rights>;

impl Gate {
    pub(super) fn file_rules(&self, deletes_folders: bool) -> Rules {
        let mut rules = Rules::new();
        if self.has_network() {
            // Looking up a name and verifying a certificate read files that no grant names.
            for path in system_files::for_network() {
                rules.insert(path, READ);
            }
        }
        // The pure profile has no file system.
        let Ok(files) = Files::new(self, "confinement") else { return rules };
        if self.ceiling.grants().iter().any(Grant::covers_sqlite) {
            for path in system_files::for_sqlite() {
                rules.insert(path, READ);
            }
        }
        for grant in self.ceiling.grants() {
            // The part before the first wildcard. A grant that is not about paths has none.
            let Some(fixed) = grant.fixed_path() else { continue };
            let rights = self.rights(grant.capability());
            for folder in files.lasting_folders(Path::new(fixed.as_str()), deletes_folders) {
                *rules.entry(folder).or_default() |= rights;
            }
        }
        rules
    }

    fn rights(&self, capability: Capability) -> Rights {
        let write = match self.host.confinement {
            // The process must still see what a change would remove.
            Confinement::CeilingWithoutWrites => AccessFs::ReadDir.into(),
            Confinement::Off | Confinement::Waived | Confinement::Ceiling => WRITE,
        };
        match capability {
            Capability::FileWrite => write,
            Capability::File => READ | write,
            // SQLite writes for itself, even in a process that has another write its files.
            // To read a database with a write-ahead log, it makes and writes the files beside it.
            Capability::Db | Capability::DbRead => READ | WRITE,
            _ => READ,
        }
    }
}

/// Takes from this process every right to files but these, and the right to signal another.
pub(super) fn restrict(rules: Rules) -> Wall {
    match enforce(rules) {
        Ok(RulesetStatus::FullyEnforced) => Wall::Full,
        Ok(RulesetStatus::PartiallyEnforced) => Wall::Partial,
        Ok(RulesetStatus::NotEnforced) | Err(_) => Wall::Absent,
    }
}

fn enforce(rules: Rules) -> Result<RulesetStatus, RulesetError> {
    // Landlock denies only the rights that a ruleset handles, so this one handles them all.
    let mut ruleset = Ruleset::default()
        .handle_access(AccessFs::from_all(VERSION))?
        .scope(Scope::Signal)?
        .create()?;
    let mut handles = Vec::new();
    for (path, mut rights) in rules {
        // What cannot be reached needs no rule.
        let Ok(handle) = PathFd::new(&path) else { continue };
        if !path.is_dir() {
            // The kernel refuses a rule that gives a file the rights of a folder.
            rights &= AccessFs::from_file(VERSION);
        }
        ruleset = ruleset.add_rule(PathBeneath::new(&handle, rights))?;
        handles.push(handle);
    }
    let status = ruleset.restrict_self()?;
    // A rule is tied to an inode. A shared mount, such as Docker Desktop's, may give a folder a new
    // one once nothing holds the folder open, so the handles last as long as the wall.
    mem::forget(handles);
    Ok(status.ruleset)
}
