//! What the end-to-end tests share: the conformance cases, and a way to run the binary.
//!
//! Invariant: nothing here links the product. It is judged from outside, as a user meets it.

#![forbid(unsafe_code)]
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "tests set up the files, sockets and processes that the product is tried on"
)]

mod case;
mod expectation;
mod folder;
mod repository;
mod site;
mod trap;

pub use case::{Case, Stage};
pub use folder::{Folder, Output, status_of};
pub use repository::{RepositoryFile, repository_files, repository_path, repository_text};
pub use site::site_port;
pub use trap::Trap;

/// The result of a step that a test cannot go on without.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
