//! A placeholder: see `Cargo.toml`.

fn main() {}
