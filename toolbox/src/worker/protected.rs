//! The paths that a tool's grants do not reach.
//!
//! Invariant: these rules read the path's text alone, and ignore letter case, as some disks do.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_runtime::Protection;

use crate::folder::{APPROVAL_FOLDER, COVERED_DOCUMENTS, Snapshot};

/// The places from which protection is measured. All are real paths.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Protected {
    pub(crate) toolbox: PathBuf,
    /// Where stores and the host's secrets are.
    private_paths: Vec<PathBuf>,
    /// The targets of linked covered files and the links on the way, as names from the toolbox.
    linked: BTreeSet<Vec<String>>,
    /// The files that say whom the host trusts.
    trusted_files: Vec<PathBuf>,
}

impl Protected {
    pub(crate) fn new(snapshot: &Snapshot, private_paths: Vec<PathBuf>) -> Self {
        let linked = snapshot.layout().linked.iter();
        Self {
            toolbox: snapshot.root().to_owned(),
            private_paths,
            linked: linked.map(|path| path.iter().map(fold_case).collect()).collect(),
            trusted_files: Vec::new(),
        }
    }

    pub(crate) fn with_trusted_files(self, trusted_files: Vec<PathBuf>) -> Self {
        Self { trusted_files, ..self }
    }

    #[cfg(test)]
    pub(super) fn of_folder(toolbox: &Path) -> Self {
        Self {
            toolbox: toolbox.to_owned(),
            private_paths: vec!["/state/synsema".into()],
            ..Self::default()
        }
    }

    /// How far an absolute path is out of reach.
    pub(crate) fn protection(&self, path: &Path) -> Protection {
        // A toolbox's data stays its own, whatever the folders above the toolbox are called.
        let from_toolbox = path.strip_prefix(&self.toolbox).unwrap_or(path);
        let names: Vec<_> = from_toolbox.iter().map(fold_case).collect();
        if self.is_private(path) || names.iter().any(|name| name.starts_with(".env")) {
            return Protection::Private;
        }
        let is_covered = self.is_covered_document(path) || self.linked.contains(&names);
        let decides_approval = names.iter().any(|name| name == APPROVAL_FOLDER)
            || self.trusted_files.iter().any(|file| starts_with(path, file));
        if is_covered || decides_approval || names.iter().any(|name| is_code(name)) {
            return Protection::ReadOnly;
        }
        Protection::Open
    }

    fn is_private(&self, path: &Path) -> bool {
        self.private_paths.iter().any(|private| {
            // A toolbox may itself lie below the state folder, and its data is not the store's.
            let is_own_data =
                path.starts_with(&self.toolbox) && !private.starts_with(&self.toolbox);
            starts_with(path, private) && !is_own_data
        })
    }

    fn is_covered_document(&self, path: &Path) -> bool {
        COVERED_DOCUMENTS.iter().any(|name| starts_with(path, &self.toolbox.join(name)))
    }
}

/// Whether a file or folder of this name holds something that will be run.
fn is_code(name: &str) -> bool {
    name.ends_with(".syn") || name == ".git" || name == ".lampson"
}

fn starts_with(path: &Path, start: &Path) -> bool {
    let mut names = path.iter();
    start.iter().all(|wanted| names.next().is_some_and(|name| fold_case(name) == fold_case(wanted)))
}

/// By way of capitals, since a disk that ignores case also takes `ſ` for `s`.
fn fold_case(name: &OsStr) -> String {
    name.to_string_lossy().to_uppercase().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_protected_path_has_an_open_neighbour() {
        use Protection::{Open, Private, ReadOnly};
        let toolbox = PathBuf::from("/shop/.lampson/tools");
        let protected =
            Protected::of_folder(&toolbox).with_trusted_files(vec!["/etc/signers".into()]);
        for (path, protection, open) in [
            ("refund.syn", ReadOnly, "refund.syn.txt"),
            ("data/NEW.SYN", ReadOnly, "data/syn"),
            ("/elsewhere/a.ſyn", ReadOnly, "/elsewhere/a.txt"),
            ("readme.md", ReadOnly, "data/README.md"),
            ("policy.toml/a", ReadOnly, "data/policy.toml"),
            ("/shop/.git/hooks/pre-commit", ReadOnly, "/shop/.gitignore"),
            ("/shop/.lampson/agents/a.json", ReadOnly, "data/a.json"),
            ("data/.Lampson/a", ReadOnly, "data/lampson/a"),
            (".approval/statement.json", ReadOnly, "approval/statement.json"),
            ("/etc/signers", ReadOnly, "/etc/signers.txt"),
            (".env", Private, "env"),
            ("/shop/.ENV.local", Private, "/shop/a.env"),
            ("/state/synsema/a.sqlite", Private, "/state/synsema-notes"),
        ] {
            assert_eq!(protected.protection(&toolbox.join(path)), protection, "{path}");
            assert_eq!(protected.protection(&toolbox.join(open)), Open, "{open}");
        }
    }
}
