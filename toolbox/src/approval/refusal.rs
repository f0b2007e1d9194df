//! Why an approval was not recorded or withdrawn.

use std::io;
use std::path::PathBuf;

use crate::folder::Obstacle;
use crate::model::Error;
use crate::policy::PolicyError;

/// What kept an approval from changing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The folder cannot be read whole.
    #[error("{}", .0.iter().map(Obstacle::to_string).collect::<Vec<_>>().join("; "))]
    Obstacles(Vec<Obstacle>),
    /// The policy is not valid.
    #[error(transparent)]
    Policy(#[from] PolicyError),
    /// The files are not those that were expected.
    #[error("the toolbox has the digest {found}, not {expected}")]
    OtherDigest {
        /// The digest that was given.
        expected: String,
        /// The one that the files have.
        found: String,
    },
    /// A compiled file is not what a fresh compile gives.
    #[error("{} {cause}; compile the toolbox into an empty folder", file.display())]
    Compiled {
        /// Which one.
        file: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// Lampson would be given a tool that has check errors.
    #[error("`{0}` is broken, and Lampson would offer it; `synsema check` shows its errors")]
    BrokenForLampson(String),
    /// Lampson would not look for tools in this folder.
    #[error(
        "Lampson has no workspace for {}, which is not a project's `.lampson/tools` or \
         LAMPSON_TOOLS_DIR",
        .0.display()
    )]
    NoProject(PathBuf),
    /// Lampson has never opened the project.
    #[error(
        "Lampson has no workspace for this project at {}; start Lampson in the project once, or \
         set LAMPSON_HOME{}",
        .0.display(),
        if .0.starts_with("~") { " to a whole path, since no shell has expanded its `~`" } else { "" }
    )]
    NoWorkspace(PathBuf),
    /// Lampson's record cannot be written.
    #[error("cannot write Lampson's record {}: {cause}", place.display())]
    LampsonRecord {
        /// The record's file.
        place: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// What a review was to compare with cannot be read.
    #[error("cannot read the base `{base}`: {cause}")]
    Base {
        /// As it was named.
        base: String,
        /// Why not.
        cause: String,
    },
    /// The host has signers, and no key was given.
    #[error("signers are set, so only a signature approves; pass `--sign KEY`")]
    Unsigned,
    /// A key was given, and no name to sign under.
    #[error("a signature is for one toolbox; name it with `--toolbox NAME` or SYNSEMA_TOOLBOX")]
    Unnamed,
    /// A signature could not be made or verified.
    #[error("{0}")]
    Signature(String),
    /// The store cannot be used.
    #[error(transparent)]
    Store(#[from] Error),
}
