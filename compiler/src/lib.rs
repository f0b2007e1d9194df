//! Compiles Synsema source to diagnostics and capability-annotated bytecode.
//!
//! Invariant: nothing here does I/O. Sources arrive through a [`Loader`], so files on disk,
//! standard input and an editor's buffers all take the same path.
#![forbid(unsafe_code)]

#[macro_use]
mod diagnostic;

mod check;
mod codegen;
mod depth;
mod digest;
pub mod editor;
mod effects;
mod grants;
pub mod manifest;
pub mod outline;
mod project;
mod resolve;
mod schema;
mod source;

pub use check::{CheckOptions, check, entry_points};
pub use codegen::{compile, compile_module, compile_portable};
pub use diagnostic::{
    Diagnostic, Edit, Fix, Label, Place, Repair, Rule, Safety, Severity, repairs,
};
pub use digest::Digest;
pub use project::{Loader, Project, ProjectFile};
pub use source::SourceFile;

/// What the toolchain's other crates need. It is no part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::check::policy::{PolicyFile, field_names};
    pub use crate::check::{FolderCheck, load_outermost};
    pub use crate::codegen::compile_checking_results;
    pub use crate::schema::{Interface, Mismatch, Parameter, ResultType, Type, TypeSource};
}
