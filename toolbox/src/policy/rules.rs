//! The rules for one tool: a `[tools.NAME]` table.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;
use synsema_bytecode::capability::{Capability, RequestPattern, RequestRules};
use synsema_compiler::manifest::Effect;

use crate::model::Rate;

/// The rules that are written, by the tool's name.
pub(crate) type RulesByTool = BTreeMap<String, ToolRules>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ToolRules {
    /// If it is not written, a tool that can send a changing request takes turns by user.
    pub(crate) turns: Option<Turns>,
    pub(crate) commit: CommitRule,
    /// How often each user may call it, as whichever caller.
    pub(crate) rate: Option<Rate>,
    /// The keys `requests` and `reads`.
    pub(crate) requests: RequestRules,
}

impl ToolRules {
    /// Whether an effect of the tool may alter the world under these rules.
    pub(crate) fn can_change(&self, effect: &Effect) -> bool {
        let only_reads = effect.cap == Capability::Net && self.requests.allows_only_reads();
        effect.changes && !only_reads
    }
}

/// Each pattern in its canonical spelling.
pub(crate) fn spell_patterns(patterns: &[RequestPattern]) -> Vec<String> {
    patterns.iter().map(ToString::to_string).collect()
}

/// With which other calls a tool's call takes turns.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Turns {
    /// Those of any such tool for the same `ctx.from.id`.
    User,
    /// Those of any tool that names this argument too, and has the same value.
    Argument(String),
    /// Every other call of this tool.
    All,
    None,
}

impl TryFrom<String> for Turns {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        match (written.as_str(), written.strip_prefix("args.")) {
            ("user", _) => Ok(Self::User),
            ("all", _) => Ok(Self::All),
            ("none", _) => Ok(Self::None),
            (_, Some(name)) if !name.is_empty() => Ok(Self::Argument(name.to_owned())),
            _ => Err("`turns` must be `user`, `args.NAME`, `all` or `none`"),
        }
    }
}

impl fmt::Display for Turns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::User => f.write_str("user"),
            Self::Argument(name) => write!(f, "args.{name}"),
            Self::All => f.write_str("all"),
            Self::None => f.write_str("none"),
        }
    }
}

/// What a person who commits a plan with a step confirms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CommitRule {
    /// The step that was shown, and no other.
    #[default]
    Exact,
    /// The call, whatever step it then takes.
    Afresh,
}

/// One way in which a policy allows more, besides those that the public [`Gain`](super::Gain) lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RuleWidening {
    CommitsAfresh {
        tool: String,
    },
    /// Calls that waited for each other may now run together.
    TakesOtherTurns {
        tool: String,
        turns: Turns,
    },
    /// Its `requests` is gone, so only its ceiling limits them.
    SendsAnyRequest {
        tool: String,
    },
    GainsRequests {
        tool: String,
        patterns: Vec<RequestPattern>,
    },
    /// Requests that were steps are now sent with no person asked.
    GainsReads {
        tool: String,
        patterns: Vec<RequestPattern>,
    },
    /// With no new rate, it is removed.
    RaisesToolRate {
        tool: String,
        old: Rate,
        new: Option<Rate>,
    },
    RaisesCallerRate {
        caller: String,
        old: Rate,
        new: Option<Rate>,
    },
    GainsGroups {
        caller: String,
        groups: Vec<String>,
    },
    GainsApprovers {
        caller: String,
        approvers: Vec<String>,
    },
    /// What is read from these places may now go anywhere.
    DropsPrivate {
        caller: String,
        places: Vec<String>,
    },
    /// Private data may now go to these places, which are listed under this key.
    TrustsMore {
        caller: String,
        key: &'static str,
        places: Vec<String>,
    },
}

impl RuleWidening {
    /// The keys that lead to what allows more.
    pub(crate) fn place(&self) -> [&str; 3] {
        match self {
            Self::CommitsAfresh { tool } => ["tools", tool, "commit"],
            Self::TakesOtherTurns { tool, .. } => ["tools", tool, "turns"],
            Self::RaisesToolRate { tool, .. } => ["tools", tool, "rate"],
            Self::RaisesCallerRate { caller, .. } => ["callers", caller, "rate"],
            Self::GainsGroups { caller, .. } => ["callers", caller, "groups"],
            Self::GainsApprovers { caller, .. } => ["callers", caller, "approvers"],
            Self::DropsPrivate { caller, .. } => ["callers", caller, "private"],
            Self::TrustsMore { caller, key, .. } => ["callers", caller, key],
            Self::SendsAnyRequest { tool } | Self::GainsRequests { tool, .. } => {
                ["tools", tool, "requests"]
            }
            Self::GainsReads { tool, .. } => ["tools", tool, "reads"],
        }
    }
}

pub(super) fn rule_widenings(old: &RulesByTool, new: &RulesByTool) -> Vec<RuleWidening> {
    let mut widenings = Vec::new();
    for tool in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
        let old = old.get(tool).cloned().unwrap_or_default();
        let new = new.get(tool).cloned().unwrap_or_default();
        if old.commit == CommitRule::Exact && new.commit == CommitRule::Afresh {
            widenings.push(RuleWidening::CommitsAfresh { tool: tool.clone() });
        }
        if let Some(old) = old.rate
            && old.is_raised_by(new.rate)
        {
            widenings.push(RuleWidening::RaisesToolRate { tool: tool.clone(), old, new: new.rate });
        }
        // No way of taking turns includes another: even `all` drops the turns with other tools.
        let old_turns = old.turns.unwrap_or(Turns::User);
        let turns = new.turns.unwrap_or(Turns::User);
        if old_turns != turns && old_turns != Turns::None {
            widenings.push(RuleWidening::TakesOtherTurns { tool: tool.clone(), turns });
        }
        widenings.extend(request_widenings(tool, &old.requests, &new.requests));
    }
    widenings
}

fn request_widenings(tool: &str, old: &RequestRules, new: &RequestRules) -> Vec<RuleWidening> {
    let mut widenings = Vec::new();
    match (&old.allowed, &new.allowed) {
        (None, _) => {}
        (Some(_), None) => widenings.push(RuleWidening::SendsAnyRequest { tool: tool.to_owned() }),
        (Some(old), Some(new)) => {
            let patterns = uncovered(new, old);
            if !patterns.is_empty() {
                widenings.push(RuleWidening::GainsRequests { tool: tool.to_owned(), patterns });
            }
        }
    }
    let patterns = uncovered(&new.reads, &old.reads);
    if !patterns.is_empty() {
        widenings.push(RuleWidening::GainsReads { tool: tool.to_owned(), patterns });
    }
    widenings
}

/// The new patterns that no one old pattern covers.
fn uncovered(new: &[RequestPattern], old: &[RequestPattern]) -> Vec<RequestPattern> {
    new.iter().filter(|pattern| !pattern.is_within(old)).cloned().collect()
}
