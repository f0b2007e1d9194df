//! What a reviewer needs to know of a program, as data.
//!
//! Invariant: a manifest holds no time and no absolute path of its own making, so the same sources
//! give the same bytes. Within a version, keys may be added and are never changed.

mod ceiling;
mod describe;

pub use ceiling::{CeilingChange, Permission};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_bytecode::capability::Capability;
use synsema_bytecode::escape::is_deceptive;

/// The description of one tool or program. `docs/manifest.schema.json` is its JSON Schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    manifest_version: u64,
    /// The entry file's name, without its extension.
    pub name: String,
    /// Its `intent:`.
    pub description: Option<String>,
    /// The approval hash, which is [`Project::program_sha`](crate::Project::program_sha).
    pub hash: String,
    /// The entry file, then its modules in the order that the hash takes them.
    pub files: Vec<File>,
    /// The JSON Schema of the arguments, if it exports a task named like the file.
    pub input_schema: Option<Value>,
    /// The JSON Schema of that task's result, if a `@gives` tag has a type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    /// Its top-level `require` lines.
    pub ceiling: Vec<Permission>,
    /// Whether it declares the variable in which a host passes the caller's context.
    pub uses_ctx: bool,
    /// What it may do, in source order by file.
    pub effects: Vec<Effect>,
    /// What `check` warns of.
    pub warnings: Vec<Warning>,
}

/// One source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct File {
    /// The path from the entry file's folder.
    pub path: String,
    /// What `sha256sum` prints for it.
    pub sha256: String,
}

/// A capability that one line may use.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// Which one.
    pub cap: Capability,
    /// What it touches, if the source fixes that.
    pub scope: Option<String>,
    /// The builtin that uses it.
    pub builtin: String,
    /// One of the manifest's files.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// Whether it may alter the world.
    pub changes: bool,
    /// The tool's parameters that have a say in what it touches.
    pub steered_by: Vec<String>,
}

/// A finding that does not fail `check`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// The rule's name.
    pub rule: String,
    /// One of the manifest's files.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// What is wrong.
    pub message: String,
}

/// Why text is not a manifest that this toolchain reads.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ManifestError {
    /// It is in another version of the format.
    #[error("it has `manifest_version` {0}, and this toolchain reads version {ours}", ours = Manifest::VERSION)]
    Version(u64),
    /// It is not JSON, or lacks a manifest's keys.
    #[error("it is not a manifest: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl Manifest {
    /// The version of the format that is written and read.
    pub const VERSION: u64 = 1;

    /// What follows the name of the tool or program in the name of a stored manifest.
    pub const FILE_SUFFIX: &str = ".manifest.json";

    /// Reads a stored manifest. Nothing shows that it is true of any source.
    pub fn from_json(json: &[u8]) -> Result<Self, ManifestError> {
        #[derive(Deserialize)]
        #[serde(expecting = "a JSON object")]
        struct Versioned {
            manifest_version: u64,
        }

        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        match serde_json::from_slice::<Versioned>(json)?.manifest_version {
            Self::VERSION => Ok(serde_json::from_slice(json)?),
            other => Err(ManifestError::Version(other)),
        }
    }

    /// The content of a `.manifest.json` file. People review it, so characters that could hide or
    /// reorder text are written as JSON escapes.
    pub fn to_json(&self) -> serde_json::Result<String> {
        reviewable_json(self)
    }
}

/// Indented JSON with a final line end, in which no character can hide or reorder text.
#[doc(hidden)]
pub fn reviewable_json(value: &impl Serialize) -> serde_json::Result<String> {
    let mut json = String::new();
    for character in serde_json::to_string_pretty(value)?.chars().chain(['\n']) {
        if is_deceptive(character) {
            let units = character.encode_utf16(&mut [0; 2]).to_vec();
            json.extend(units.iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            json.push(character);
        }
    }
    Ok(json)
}
