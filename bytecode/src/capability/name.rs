//! The kinds of thing that a program can ask for.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::CapabilityError;

/// What follows `require`, without its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each variant is the name that programs write")]
pub enum Capability {
    Net,
    File,
    FileRead,
    FileWrite,
    Env,
    Secret,
    Reveal,
    Exec,
    Db,
    Spend,
    Time,
    Random,
    Stdout,
    Stdin,
    Llm,
    Judge,
    Serve,
    Sign,
    Wallet,
    Memory,
    SandboxRun,
    Attest,
    Declassify,
    DbRead,
}

impl Capability {
    /// Every capability.
    pub const ALL: &[Self] = &[
        Self::Net,
        Self::File,
        Self::FileRead,
        Self::FileWrite,
        Self::Env,
        Self::Secret,
        Self::Reveal,
        Self::Exec,
        Self::Db,
        Self::DbRead,
        Self::Spend,
        Self::Time,
        Self::Random,
        Self::Stdout,
        Self::Stdin,
        Self::Llm,
        Self::Judge,
        Self::Serve,
        Self::Sign,
        Self::Wallet,
        Self::Memory,
        Self::SandboxRun,
        Self::Attest,
        Self::Declassify,
    ];

    /// The capabilities that a program holds with no `require`.
    pub const AMBIENT: &[Self] = &[Self::Stdout, Self::Time];

    /// Its name in a `require` line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Net => "net",
            Self::File => "file",
            Self::FileRead => "file.read",
            Self::FileWrite => "file.write",
            Self::Env => "env",
            Self::Secret => "secret",
            Self::Reveal => "reveal",
            Self::Exec => "exec",
            Self::Db => "db",
            Self::DbRead => "db.read",
            Self::Spend => "spend",
            Self::Time => "time",
            Self::Random => "random",
            Self::Stdout => "stdout",
            Self::Stdin => "stdin",
            Self::Llm => "llm",
            Self::Judge => "judge",
            Self::Serve => "serve",
            Self::Sign => "sign",
            Self::Wallet => "wallet",
            Self::Memory => "memory",
            Self::SandboxRun => "sandbox_run",
            Self::Attest => "attest",
            Self::Declassify => "declassify",
        }
    }

    /// Its name in a denial and in the audit stream.
    pub(super) fn use_name(self) -> &'static str {
        match self {
            Self::FileRead => "file_read",
            Self::FileWrite => "file_write",
            Self::DbRead => "db_read",
            other => other.name(),
        }
    }

    /// The capability that has this name, in either spelling.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|each| each.name() == name || each.use_name() == name)
    }

    /// The capability whose name is most like a misspelt one.
    pub fn nearest(name: &str) -> Self {
        // The distance costs the product of the lengths, and no known name is this long.
        let name = name.chars().take(32).collect::<String>().to_lowercase();
        let distance = |each: &Self| strsim::osa_distance(&name, each.name());
        Self::ALL.iter().copied().min_by_key(distance).unwrap_or(Self::Net)
    }

    /// Whether it reaches nothing beyond the process, so that `sandbox under` leaves it alone.
    pub fn is_process_local(self) -> bool {
        matches!(self, Self::Stdout | Self::Stdin | Self::Time | Self::Random)
    }

    /// Whether a use of it can bring in text that someone else wrote, which a model must not trust.
    #[doc(hidden)]
    pub fn reads_outside_data(self) -> bool {
        match self {
            Self::Net | Self::File | Self::FileRead | Self::Db | Self::DbRead | Self::Exec => true,
            Self::FileWrite
            | Self::Env
            | Self::Secret
            | Self::Reveal
            | Self::Spend
            | Self::Time
            | Self::Random
            | Self::Stdout
            | Self::Stdin
            | Self::Llm
            | Self::Judge
            | Self::Serve
            | Self::Sign
            | Self::Wallet
            | Self::Memory
            | Self::SandboxRun
            | Self::Attest
            | Self::Declassify => false,
        }
    }

    /// Reading and writing for `file`, which may each be covered apart. Any other is itself.
    pub fn halves(self) -> Vec<Self> {
        if self == Self::File { vec![Self::FileRead, Self::FileWrite] } else { vec![self] }
    }

    /// Whether a grant of this capability can cover a grant or use of `other`.
    pub fn includes(self, other: Self) -> bool {
        match (self, other) {
            (Self::File, Self::FileRead | Self::FileWrite) | (Self::Db, Self::DbRead) => true,
            _ => self == other,
        }
    }
}

impl FromStr for Capability {
    type Err = CapabilityError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::named(name).ok_or_else(|| CapabilityError::Unknown {
            name: name.to_owned(),
            nearest: Self::nearest(name),
        })
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Capability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Capability {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
