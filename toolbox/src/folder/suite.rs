//! The `test` blocks of a toolbox, compiled under the ceilings that calls have.

use std::collections::{BTreeMap, BTreeSet};

use synsema_bytecode::Program;
use synsema_compiler::internal::{ResultType, compile_checking_results};
use synsema_compiler::{Diagnostic, Project, compile_module};
use synsema_runtime::Host;

use super::Snapshot;
use super::names::{is_source, tool_name};

/// The `test` blocks of one tool or module.
#[derive(Debug)]
#[non_exhaustive]
pub struct Suite {
    /// Its path from the toolbox.
    pub path: String,
    /// The file as a program under the ceiling that a call gives it, or why it does not load.
    pub program: Result<Program, Vec<Diagnostic>>,
    result: Option<ResultType>,
}

impl Suite {
    /// Has a host fail each test in which the tool gives something that its `@gives` does not allow.
    #[doc(hidden)]
    pub fn check_results_on(&self, host: &mut Host) {
        let Some(ResultType { ty, .. }) = self.result.clone() else { return };
        let check = move |json: &str| ty.check("result", json).map_err(|fault| fault.to_string());
        host.result_check = Some(Box::new(check));
    }
}

/// A name that is neither a tool's nor a module's.
#[derive(Debug, thiserror::Error)]
#[error("the toolbox has no tool or module called `{0}`")]
pub struct UnknownSuite(String);

/// Each source with its modules, by its path from the toolbox.
type Projects<'a> = BTreeMap<&'a str, Project>;

impl Snapshot {
    /// The suites of the named tools and modules and of the modules that they use, sorted by path.
    /// No name means all. A module has the grants of the tools that use it, taken together.
    pub fn suites(&self, names: &[String]) -> Result<Vec<Suite>, UnknownSuite> {
        let sources = self.files().map(|(path, _)| path).filter(|path| is_source(path));
        let projects: Projects =
            sources.filter_map(|path| Some((path, self.project(path)?))).collect();
        let chosen = chosen_paths(&projects, names)?;
        let importers = importing_tools(&projects);

        let mut suites = Vec::new();
        for (&path, project) in projects.iter().filter(|(path, _)| chosen.contains(*path)) {
            let is_tool = tool_name(path).is_some();
            let program = if is_tool {
                compile_checking_results(project)
            } else {
                compile_module(project, importers.get(path).map_or(&[], Vec::as_slice))
            };
            // A tool with no tests is worth reporting. A module with none is not.
            let has_no_tests = program.as_ref().is_ok_and(|program| program.tests.is_empty());
            if is_tool || !has_no_tests {
                let result = project.interface().and_then(|interface| interface.result.clone());
                suites.push(Suite { path: path.to_owned(), program, result });
            }
        }
        Ok(suites)
    }
}

fn chosen_paths<'a>(
    projects: &'a Projects,
    names: &[String],
) -> Result<BTreeSet<&'a str>, UnknownSuite> {
    if names.is_empty() {
        return Ok(projects.keys().copied().collect());
    }
    let mut chosen = BTreeSet::new();
    for name in names {
        let path = format!("{}.syn", name.strip_suffix(".syn").unwrap_or(name));
        let project = projects.get(&*path).ok_or_else(|| UnknownSuite(name.clone()))?;
        chosen.extend(project.files().iter().map(|file| file.path()));
    }
    Ok(chosen)
}

/// The tools that use each module, by the module's path.
fn importing_tools<'a>(projects: &'a Projects) -> BTreeMap<&'a str, Vec<&'a Project>> {
    let mut importers: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (_, tool) in projects.iter().filter(|(path, _)| tool_name(path).is_some()) {
        for module in tool.modules() {
            importers.entry(module.path()).or_default().push(tool);
        }
    }
    importers
}
