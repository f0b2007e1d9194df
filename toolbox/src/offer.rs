//! What a caller is shown before it calls.
//!
//! Invariant: an offer holds the tools that a call by this caller would find, and no trace of others.

use serde::Serialize;
use serde_json::Value;
use synsema_compiler::manifest::Permission;

use crate::approval::approval_of;
use crate::folder::README_FILE;
use crate::store::Store;
use crate::{CallError, Identity, Tool, Toolbox};

/// A caller's tools at one moment. It serializes as `tools permissions --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Offer {
    /// The caller's name, as the audit log has it.
    pub caller: String,
    /// Its tools that are not broken, by name.
    pub tools: Vec<OfferedTool>,
    /// The toolbox's `README.md`.
    #[serde(skip)]
    pub readme: Option<String>,
}

/// One tool of an [`Offer`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OfferedTool {
    /// The name that it is called by.
    pub name: String,
    /// Its `intent:`.
    #[serde(skip)]
    pub description: Option<String>,
    /// The JSON Schema of its arguments.
    #[serde(skip)]
    pub input_schema: Value,
    /// Its approval hash.
    #[serde(skip)]
    pub hash: String,
    /// Whether any of its effects may alter the world.
    #[serde(skip)]
    pub changes: bool,
    /// Its grants that the caller holds whole, with `file` split into its halves.
    pub granted: Vec<Permission>,
    /// The rest of its grants.
    pub missing: Vec<Permission>,
}

impl Toolbox {
    /// The tools that this caller has now, or the refusal that each of its calls would get. It
    /// logs nothing. A listing has no ctx, so [`Identity::FromCtx`] matches no caller.
    pub fn offer(&self, identity: &Identity) -> Result<Offer, CallError> {
        let snapshot = self.snapshot();
        let store = Store::open(self.root()).map_err(CallError::refused)?;
        let approval = approval_of(&snapshot, &store)?;
        let (caller, anchors) = (snapshot.caller(identity, None)?, snapshot.anchors());
        let is_held = |line: &Permission| line.grant(&anchors).is_some_and(|it| caller.holds(&it));
        let offered = |tool: Tool| {
            approval.tools.get(tool.name()).filter(|it| !it.broken && !tool.is_broken())?;
            let manifest = tool.manifest?;
            let (granted, missing) = manifest.ceiling.iter().flat_map(halves).partition(is_held);
            Some(OfferedTool {
                changes: manifest.effects.iter().any(|effect| effect.changes),
                name: manifest.name,
                description: manifest.description,
                input_schema: manifest.input_schema?,
                hash: manifest.hash,
                granted,
                missing,
            })
        };

        Ok(Offer {
            tools: caller.tools.iter().filter_map(|name| offered(snapshot.tool(name)?)).collect(),
            caller: caller.name,
            readme: snapshot
                .file(README_FILE)
                .map(|bytes| String::from_utf8_lossy(bytes).into_owned()),
        })
    }
}

fn halves(line: &Permission) -> impl Iterator<Item = Permission> {
    line.cap.halves().into_iter().map(|cap| {
        let mut half = line.clone();
        half.cap = cap;
        half
    })
}
