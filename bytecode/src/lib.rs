//! What the Synsema compiler and runtime agree on: instructions, capabilities and builtins.
#![forbid(unsafe_code)]

pub mod capability;
pub mod catalog;
pub mod code;
pub mod escape;

pub use code::Program;
