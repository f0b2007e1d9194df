//! The language server, driven over standard input and output as an editor drives it.
#![expect(clippy::indexing_slicing, reason = "a key that JSON lacks reads as null")]

mod approval;
mod bad_messages;
mod client;
mod code_actions;
mod completion;
mod diagnostics;
mod drawing;
mod formatting;
mod hover;
mod inlay_hints;
mod navigation;
mod rename;
mod session;
mod signature_help;
mod structure;
mod tags;

use client::Editor;
use drawing::draw;
