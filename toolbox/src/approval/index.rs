//! A toolbox's index, `toolbox.json`: what `synsema compile` records of the folder as a whole.
//!
//! Invariant: within a version, keys may be added and are never changed.

use serde_json::{Value, json};
use synsema_bytecode::capability::Anchors;
use synsema_compiler::Digest;

use crate::folder::{POLICY_FILE, Snapshot};
use crate::policy::{self, Policy};

pub(super) const INDEX_VERSION: u64 = 1;

/// The keys that describe the policy. An index of 0.1.0 lacks them, and so does that of a toolbox with none.
pub(super) const POLICY_KEYS: [&str; 2] = ["callers", "rules"];

impl Snapshot {
    /// The name of the file that holds [`Self::index`], beside the manifests.
    pub const INDEX_FILE: &str = "toolbox.json";

    /// The digest, the files that it stands for, and what the policy says, if there is a valid one.
    pub fn index(&self) -> Value {
        let entry =
            |(path, hash): (&str, Digest)| json!({"path": path, "sha256": hash.to_string()});
        let mut members = vec![
            ("toolbox_version", INDEX_VERSION.into()),
            ("digest", self.digest().to_string().into()),
            ("files", self.hashes().map(entry).collect()),
        ];
        if let Ok(Some(policy)) = policy::read(self) {
            members.extend(
                POLICY_KEYS.into_iter().zip([policy.callers_record(), policy.rules_record()]),
            );
        }
        members.into_iter().collect()
    }

    /// Why [`Self::index`] does not describe the whole toolbox, if it does not.
    #[doc(hidden)]
    pub fn index_fault(&self) -> Option<String> {
        match self.obstacles().first() {
            Some(obstacle) => Some(obstacle.to_string()),
            None => policy::read(self).err().map(|fault| fault.to_string()),
        }
    }
}

/// What a baseline's index says of the policy.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct PolicyBaseline(pub(super) Option<Value>);

/// The same, once it is read.
pub(super) enum EarlierPolicy {
    /// There is no index, or one of 0.1.0.
    Unrecorded,
    /// `None` if the toolbox had no policy.
    Recorded(Option<Policy>),
}

impl PolicyBaseline {
    /// Reads the bytes of an index, if the baseline has one.
    pub fn new(index: Option<&[u8]>) -> Result<Self, String> {
        let Some(bytes) = index else { return Ok(Self(None)) };
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let index: Value = serde_json::from_slice(bytes).map_err(|fault| fault.to_string())?;

        let version = index.get("toolbox_version").ok_or("it has no `toolbox_version`")?;
        if *version != INDEX_VERSION {
            return Err(format!(
                "it has version {version}, and this toolchain reads version {INDEX_VERSION}"
            ));
        }
        if let Some(callers) = index.get("callers") {
            Policy::from_records(callers, index.get("rules"), &Anchors::new("/", Some("/")))?;
        }
        Ok(Self(Some(index)))
    }

    /// Whether the toolbox had a policy, as far as the baseline tells.
    pub(super) fn had_policy(&self) -> bool {
        let Some(index) = &self.0 else { return false };
        let mut files = index.get("files").and_then(Value::as_array).into_iter().flatten();
        index.get("callers").is_some()
            || files.any(|file| file.get("path").is_some_and(|path| path == POLICY_FILE))
    }

    pub(super) fn policy(&self, anchors: &Anchors) -> EarlierPolicy {
        let Some(index) = &self.0 else { return EarlierPolicy::Unrecorded };
        match index.get("callers") {
            Some(callers) => {
                let policy = Policy::from_records(callers, index.get("rules"), anchors);
                EarlierPolicy::Recorded(Some(policy.unwrap_or_default()))
            }
            None if self.had_policy() => EarlierPolicy::Unrecorded,
            None => EarlierPolicy::Recorded(None),
        }
    }
}
