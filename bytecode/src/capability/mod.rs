//! The capability algebra.

mod name;

pub use name::Capability;
