//! Tests of the toolchain as a whole. They are modules of one binary, because each binary costs a link.

#![cfg(test)]

mod bakery;
mod documentation;
mod hostile_sources;
