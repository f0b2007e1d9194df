//! From a project's trees to verified bytecode.
//!
//! Invariant: a fault that the language raises when a statement runs, such as an undefined name, is
//! compiled to an instruction that raises it. Only a project that does not load is refused.

mod assignment;
mod calls;
mod conditions;
mod constructors;
mod control;
mod definitions;
mod expressions;
mod generator;
mod lending;
mod literals;
mod matching;
mod places;
mod statements;
mod unit;
mod variables;

use synsema_bytecode::Program;
use synsema_bytecode::capability::Requirement;
use synsema_bytecode::code::MAX_REGISTERS;
use synsema_grammar::ast::{Span, StmtId};

use crate::{Diagnostic, Project, ProjectFile};
use unit::UnitBuilder;

/// Compiles a project, or gives the faults that stop it from loading.
pub fn compile(project: &Project) -> Result<Program, Vec<Diagnostic>> {
    compile_naming(project, project.ceiling(), ProjectFile::path, None)
}

/// Compiles a tool for its tests. If it says what it gives, its task shows each result to the host.
pub fn compile_checking_results(project: &Project) -> Result<Program, Vec<Diagnostic>> {
    let promising = project.interface().filter(|interface| interface.result.is_some());
    let checked_task = promising.map(|interface| interface.statement);
    compile_naming(project, project.ceiling(), ProjectFile::path, checked_task)
}

/// Compiles a project for storing. Its files are named from the entry file's folder, so the result
/// is the same wherever the project is and however its path was written.
pub fn compile_portable(project: &Project) -> Result<Program, Vec<Diagnostic>> {
    compile_naming(project, project.ceiling(), ProjectFile::portable_path, None)
}

/// Compiles a module so that its own tests can run. It has no ceiling, so it borrows the grants of
/// all the programs that use it.
pub fn compile_module(module: &Project, users: &[&Project]) -> Result<Program, Vec<Diagnostic>> {
    let ceiling = users.iter().flat_map(|user| user.ceiling()).collect();
    compile_naming(module, ceiling, ProjectFile::path, None)
}

fn compile_naming(
    project: &Project,
    ceiling: Vec<Requirement>,
    name: fn(&ProjectFile) -> &str,
    checked_task: Option<StmtId>,
) -> Result<Program, Vec<Diagnostic>> {
    let errors = project.load_errors();
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut builder = UnitBuilder::default();
    builder.unit.ceiling = ceiling;
    builder.checked_task = checked_task;
    for (index, file) in project.files().iter().enumerate() {
        let compiled = definitions::file(project, index, file, name(file), &mut builder);
        builder.unit.files.push(compiled);
    }
    if let Some((file, span)) = builder.too_large {
        let message = format!("this needs more than {MAX_REGISTERS} variables and values at once");
        return Err(vec![project.limit_error(file, span, message)]);
    }
    Program::verify(builder.unit).map_err(|fault| {
        vec![project.limit_error(0, Span::default(), format!("the compiler wrote {fault}"))]
    })
}
