//! Loading and checking projects that live in memory.

mod grants;
mod memory;
mod modules;
mod snapshot;
