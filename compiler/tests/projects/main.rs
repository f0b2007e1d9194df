//! Loading and checking projects that live in memory.

mod authority;
mod grants;
mod lints;
mod memory;
mod modules;
mod schemas;
mod snapshot;
