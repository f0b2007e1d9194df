//! The language server: the compiler's answers, in the protocol's words.
//!
//! Invariant: it analyses nothing itself, and never runs or approves a tool.
#![forbid(unsafe_code)]
