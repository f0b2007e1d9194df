//! The lexer, layout rules and parser of the Synsema language.
#![forbid(unsafe_code)]

pub mod ast;
