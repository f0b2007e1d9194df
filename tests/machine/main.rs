//! The compiler and the runtime together, as a library.

mod costs;
mod damaged_bytecode;
mod fuel;
mod hostile_sources;
mod staging;
mod supervision;
mod times;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_bytecode::Program;
use synsema_compiler::{Loader, Project, SourceFile, compile};
use synsema_runtime::{Budgets, Gate, Host, Outcome, run};

struct NoModules;

impl Loader for NoModules {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    fn load(&self, _: &Path) -> io::Result<Arc<SourceFile>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

#[cfg(test)]
fn compiled(source: &str) -> Program {
    let entry = Arc::new(SourceFile::new(source.into()));
    compile(&Project::load(Path::new("main.syn"), entry, &NoModules)).unwrap()
}

fn outcome(program: &Program, budgets: Budgets) -> Outcome {
    run(program, &mut Gate::new(Host::new("/")), budgets)
}
