//! Compiles Synsema source to diagnostics and capability-annotated bytecode.
#![forbid(unsafe_code)]

mod depth;
mod resolve;
