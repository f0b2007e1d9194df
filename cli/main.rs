//! The `synsema` binary.

fn main() {}
