//! The capability algebra.

mod name;
mod requirement;

pub use name::Capability;
pub use requirement::Requirement;
