//! What the caller of `check` chooses, and what it knows of the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use synsema_bytecode::capability::Anchors;

use crate::Rule;
use crate::manifest::Permission;
use crate::project::follow;

/// How to [`check`](crate::check). Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// Also report what only stock Lampson misreads.
    pub lampson: bool,
    /// Also report [notes](Rule::is_note). A caller that fails on every warning should leave this
    /// off, since a later version may add notes.
    pub notes: bool,
    /// Judge each project as a tool, whatever its folder is called and whatever it lacks.
    pub as_tools: bool,
    /// Rules to leave out.
    pub allow: Vec<&'static Rule>,
    /// The absolute folder that the projects' paths start from. Without it, a tools folder is known
    /// only by the path as given, and a relative scope is compared only with another.
    pub working_directory: Option<PathBuf>,
    /// What `~` stands for in a scope.
    pub home: Option<String>,
    /// The ceilings that were last reviewed, by [name](crate::Project::name). None may have grown.
    pub baseline: Option<BTreeMap<String, Vec<Permission>>>,
}

impl CheckOptions {
    /// Whether findings of this rule are left out.
    #[doc(hidden)]
    pub fn allows(&self, rule: &Rule) -> bool {
        if rule.is_note && !self.notes {
            return true;
        }
        self.allow.iter().any(|allowed| allowed.name == rule.name)
    }

    /// The folder that holds a file, absolute if the working directory is known.
    pub(crate) fn folder_of(&self, file: &str) -> PathBuf {
        let start = self.working_directory.as_deref().unwrap_or(Path::new(""));
        let mut path = follow(Path::new(""), &start.join(file));
        path.pop();
        path
    }

    /// What paths mean to a program that runs in `folder`.
    pub(crate) fn anchors(&self, folder: &Path) -> Anchors {
        match folder.to_str() {
            Some(text) if folder.has_root() => Anchors::new(text, self.home.as_deref()),
            _ => Anchors::default(),
        }
    }
}
