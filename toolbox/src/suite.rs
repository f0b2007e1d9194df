//! The tests of a toolbox.
//!
//! Invariant: they run code that nobody has approved, so their host lends nothing real: no
//! variable, no file outside the toolbox, no lasting write and no request.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use synsema_bytecode::Program;
use synsema_compiler::{Diagnostic, Project, compile, compile_module};
use synsema_runtime::{Event, Host, Protection, Supervisor};

use crate::folder::tool_name;
use crate::store::state_folder;
use crate::worker::Protected;
use crate::{Error, Snapshot};

/// The `test` blocks of one tool or module.
#[derive(Debug)]
#[non_exhaustive]
pub struct Suite {
    /// Its path from the toolbox.
    pub path: String,
    /// The file as a program under the ceiling that a call gives it, or why it does not load.
    pub program: Result<Program, Vec<Diagnostic>>,
}

/// A name that is neither a tool's nor a module's.
#[derive(Debug, thiserror::Error)]
#[error("the toolbox has no tool or module called `{0}`")]
pub struct UnknownSuite(String);

impl Snapshot {
    /// The suites of the named tools and modules and of the modules that they use, sorted by path.
    /// No name means all. A module has the grants of the tools that use it, taken together.
    pub fn suites(&self, names: &[String]) -> Result<Vec<Suite>, UnknownSuite> {
        let sources = self.files().map(|(path, _)| path).filter(|path| path.ends_with(".syn"));
        let projects: BTreeMap<_, _> =
            sources.filter_map(|path| Some((path, self.project(path)?))).collect();

        let mut chosen = BTreeSet::new();
        for name in names {
            let path = format!("{}.syn", name.strip_suffix(".syn").unwrap_or(name));
            let project = projects.get(&*path).ok_or_else(|| UnknownSuite(name.clone()))?;
            chosen.extend(project.files().iter().map(|file| file.path()));
        }

        let mut users = BTreeMap::<_, Vec<_>>::new();
        for (_, tool) in projects.iter().filter(|(path, _)| tool_name(path).is_some()) {
            tool.modules().iter().for_each(|it| users.entry(it.path()).or_default().push(tool));
        }
        let suite = |(&path, project): (&&str, &Project)| {
            let program = match tool_name(path) {
                Some(_) => compile(project),
                None => compile_module(project, users.get(path).map_or(&[], Vec::as_slice)),
            };
            let is_idle = program.as_ref().is_ok_and(|program| program.tests.is_empty());
            (tool_name(path).is_some() || !is_idle).then(|| Suite { path: path.into(), program })
        };
        let is_chosen = |path| names.is_empty() || chosen.contains(path);
        Ok(projects.iter().filter(|(path, _)| is_chosen(**path)).filter_map(suite).collect())
    }

    /// The surroundings in which a suite runs. It fails if the store, which no test may read,
    /// cannot be placed.
    pub fn test_host(&self) -> Result<Host, Error> {
        let protected = Protected { toolbox: self.root().to_owned(), store: state_folder()? };
        let mut host = Host::new(self.root());
        host.supervisor = Some(Box::new(Rehearsal(protected)));
        Ok(host)
    }
}

/// Protects what a call's supervisor does, and neither records nor applies anything.
struct Rehearsal(Protected);

impl Supervisor for Rehearsal {
    fn protection(&self, path: &Path) -> Protection {
        self.0.protection(path)
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        match event {
            Event::Used(_) | Event::Denied(_) | Event::Reveal(_) | Event::Spend(_) => Ok(()),
            Event::Read(_) | Event::Outline(_) => Ok(()),
            Event::Step(..) | Event::Changes(_) => {
                Err("a test cannot take a step that cannot be undone".to_owned())
            }
        }
    }

    fn is_rehearsal(&self) -> bool {
        true
    }
}
