//! The paths that a tool's grants do not reach.
//!
//! Invariant: these rules read the path's text alone, and ignore letter case, as some disks do.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use synsema_runtime::Protection;

use crate::folder::COVERED_DOCUMENTS;

/// The places from which protection is measured. Both are real paths.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Protected {
    pub(crate) toolbox: PathBuf,
    /// The folder that holds the stores of all toolboxes.
    pub(crate) store: PathBuf,
}

impl Protected {
    /// How far an absolute path is out of reach.
    pub(crate) fn protection(&self, path: &Path) -> Protection {
        let inside = path.strip_prefix(&self.toolbox).ok();
        // A toolbox's data stays its own, whatever the folders above the toolbox are called.
        let names: Vec<_> = inside.unwrap_or(path).iter().map(folded).collect();
        let is_stored = starts_with(path, &self.store)
            && (inside.is_none() || self.store.starts_with(&self.toolbox));
        let is_covered =
            COVERED_DOCUMENTS.iter().any(|name| starts_with(path, &self.toolbox.join(name)));
        let is_kept =
            |name: &String| name.ends_with(".syn") || name == ".git" || name == ".lampson";
        if is_stored || names.iter().any(|name| name.starts_with(".env")) {
            Protection::Private
        } else if is_covered || names.iter().any(is_kept) {
            Protection::ReadOnly
        } else {
            Protection::Open
        }
    }
}

fn starts_with(path: &Path, start: &Path) -> bool {
    let mut names = path.iter();
    start.iter().all(|wanted| names.next().is_some_and(|name| folded(name) == folded(wanted)))
}

/// By way of capitals, since a disk that ignores case also takes `ſ` for `s`.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_uppercase().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_protected_path_has_an_open_neighbour() {
        use Protection::{Open, Private, ReadOnly};
        let toolbox = PathBuf::from("/shop/.lampson/tools");
        let protected = Protected { toolbox: toolbox.clone(), store: "/state/synsema".into() };
        for (path, protection, open) in [
            ("refund.syn", ReadOnly, "refund.syn.txt"),
            ("data/NEW.SYN", ReadOnly, "data/syn"),
            ("/elsewhere/a.ſyn", ReadOnly, "/elsewhere/a.txt"),
            ("readme.md", ReadOnly, "data/README.md"),
            ("policy.toml/a", ReadOnly, "data/policy.toml"),
            ("/shop/.git/hooks/pre-commit", ReadOnly, "/shop/.gitignore"),
            ("/shop/.lampson/agents/a.json", ReadOnly, "data/a.json"),
            ("data/.Lampson/a", ReadOnly, "data/lampson/a"),
            (".env", Private, "env"),
            ("/shop/.ENV.local", Private, "/shop/a.env"),
            ("/state/synsema/a.sqlite", Private, "/state/synsema-notes"),
        ] {
            assert_eq!(protected.protection(&toolbox.join(path)), protection, "{path}");
            assert_eq!(protected.protection(&toolbox.join(open)), Open, "{open}");
        }
    }
}
