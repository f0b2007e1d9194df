//! The language server, driven over standard input and output as an editor drives it.
#![expect(clippy::indexing_slicing, reason = "a key that JSON lacks reads as null")]

mod approval;
mod client;
mod diagnostics;
mod drawing;
mod formatting;
mod navigation;
mod rename;
mod session;
mod structure;

use client::Editor;
use drawing::draw;
