//! This machine's disk.

pub(crate) mod revision;
