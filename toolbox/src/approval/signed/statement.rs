//! The file that is signed.
//!
//! Invariant: these types are a stored format. A key may be added; none is renamed or removed.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use synsema_bytecode::capability::Anchors;
use synsema_compiler::manifest::{Permission, reviewable_json};

use crate::model::{Approval, ApprovedTool, HexDigest};
use crate::policy::Policy;

const VERSION: u64 = 1;

/// The first moment that RFC 3339 cannot spell: the start of the year 10000.
const END_OF_CALENDAR: Duration = Duration::from_secs(253_402_300_800);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::approval) struct Statement {
    approval_version: u64,
    pub(super) toolbox: String,
    /// The time of signing, in milliseconds since 1970.
    pub(in crate::approval) serial: i64,
    pub(super) time: String,
    pub(super) expires: Option<String>,
    pub(in crate::approval) digest: HexDigest,
    // The rest describes the files with that digest, for whoever reads a diff or signs the next one.
    #[serde(default)]
    files: BTreeMap<String, HexDigest>,
    #[serde(default)]
    tools: BTreeMap<String, ToolRecord>,
    /// Null if there is no policy.
    callers: Option<Value>,
    rules: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ToolRecord {
    hash: Option<HexDigest>,
    ceiling: Vec<Permission>,
    #[serde(default)]
    broken: bool,
}

impl Statement {
    /// A statement that never expires.
    pub(super) fn new(
        toolbox: &str,
        now: SystemTime,
        approval: &Approval,
        policy: Option<&Policy>,
    ) -> Self {
        let record = |ApprovedTool { hash, ceiling, broken }| ToolRecord { hash, ceiling, broken };
        Self {
            approval_version: VERSION,
            toolbox: toolbox.to_owned(),
            serial: serial_at(now),
            time: humantime::format_rfc3339_seconds(now).to_string(),
            expires: None,
            digest: approval.digest.clone(),
            files: approval.files.clone(),
            tools: approval
                .tools
                .iter()
                .map(|(name, tool)| (name.clone(), record(tool.clone())))
                .collect(),
            callers: policy.map(Policy::callers_record),
            rules: policy.map(Policy::rules_record),
        }
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        #[serde(expecting = "a JSON object")]
        struct Versioned {
            approval_version: u64,
        }

        let Versioned { approval_version } =
            serde_json::from_slice(bytes).map_err(|fault| fault.to_string())?;
        if approval_version != VERSION {
            return Err(format!(
                "it has version {approval_version}, and this toolchain reads version {VERSION}"
            ));
        }
        let statement: Self = serde_json::from_slice(bytes).map_err(|fault| fault.to_string())?;
        for time in statement.expires.iter().chain([&statement.time]) {
            if humantime::parse_rfc3339(time).is_err() {
                return Err(format!("`{time}` is not a time in UTC"));
            }
        }
        Ok(statement)
    }

    pub(super) fn to_bytes(&self) -> serde_json::Result<Vec<u8>> {
        reviewable_json(self).map(String::into_bytes)
    }

    /// Its expiry, if that has come.
    pub(in crate::approval) fn expired_at(&self, now: SystemTime) -> Option<&str> {
        let expires = self.expires.as_deref()?;
        if humantime::parse_rfc3339(expires).is_ok_and(|end| now < end) {
            None
        } else {
            Some(expires)
        }
    }

    pub(super) fn is_dated_after(&self, moment: SystemTime) -> bool {
        self.serial > serial_at(moment)
            || humantime::parse_rfc3339(&self.time).is_ok_and(|time| time > moment)
    }

    /// Whether the two say the same, apart from when they were made and when they expire.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        let Self { serial, time, expires, .. } = self.clone();
        *self == Self { serial, time, expires, ..other.clone() }
    }

    /// What it says was approved.
    pub(in crate::approval) fn approval(&self) -> Approval {
        let tool = |ToolRecord { hash, ceiling, broken }| ApprovedTool { hash, ceiling, broken };
        Approval {
            digest: self.digest.clone(),
            files: self.files.clone(),
            tools: self
                .tools
                .iter()
                .map(|(name, record)| (name.clone(), tool(record.clone())))
                .collect(),
        }
    }

    /// The policy that it describes. One that does not read allowed nothing.
    pub(in crate::approval) fn policy(&self, anchors: &Anchors) -> Option<Policy> {
        let callers = self.callers.as_ref()?;
        Some(Policy::from_records(callers, self.rules.as_ref(), anchors).unwrap_or_default())
    }
}

/// When something that starts now and lasts so long ends, if the calendar reaches that far.
pub(super) fn expiry(now: SystemTime, lifetime: Duration) -> Option<String> {
    let end =
        now.checked_add(lifetime).filter(|&end| end < SystemTime::UNIX_EPOCH + END_OF_CALENDAR)?;
    Some(humantime::format_rfc3339_seconds(end).to_string())
}

fn serial_at(time: SystemTime) -> i64 {
    let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    since_epoch.as_millis().try_into().unwrap_or(i64::MAX)
}
