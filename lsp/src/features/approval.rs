//! How the text of a tool stands against its approval: the code lens, and the lines that widen it.
//!
//! Invariant: the store is only read, and anew each time, since approvals are given elsewhere.

use std::slice;

use serde::{Deserialize, Serialize};
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_compiler::editor::{ToolHeader, beyond_approval};
use synsema_compiler::{Diagnostic, Project};
use synsema_toolbox::{ApprovedTool, State, Toolbox, describe_ceiling};
use tower_lsp::jsonrpc::{self, Error};
use tower_lsp::lsp_types::{CodeLens, Command, ExecuteCommandParams, Url};

use crate::saved::AsSaved;
use crate::workspace::Workspace;

/// What a click on the lens runs. An editor that does not know it sends it back to the server.
pub(super) const COMMAND: &str = "synsema.showApproval";

const SHORT_HASH_DIGITS: usize = 12;

/// The one argument of [`COMMAND`]. Its texts are safe to show.
#[derive(Serialize, Deserialize)]
struct Standing {
    name: String,
    /// A tool that does not load has none.
    hash: Option<String>,
    /// That of the saved files, which are what can be approved. Outside a toolbox there is none.
    digest: Option<String>,
    state: String,
    ceiling: Vec<String>,
}

pub(crate) fn lens(workspace: &Workspace, uri: &Url) -> Option<CodeLens> {
    let document = workspace.documents.get(uri)?;
    let project = workspace.project(uri)?;
    let header = ToolHeader::of(&project, &workspace.check_options())?;
    let saved = AsSaved(workspace).project(&document.path).ok();
    let hash = saved.and_then(|it| it.program_sha().ok()).map(|hash| hash.to_string());

    let approved = approved(workspace, &project);
    let state = match &approved {
        Ok(Some(approved)) => <&str>::from(approved.state_of(hash.as_deref())).to_owned(),
        Ok(None) => <&str>::from(State::New).to_owned(),
        Err(error) => format!("unknown: {}", visible(&error.to_string())),
    };
    let is_in_toolbox = matches!(approved, Ok(Some(_)))
        || document.path.parent().is_some_and(|folder| folder.ends_with(Toolbox::FOLDER));
    let toolbox = toolbox_of(workspace, &project).filter(|_| is_in_toolbox);
    let describe = |ceiling| visible(&describe_ceiling(ceiling)).into_owned();

    let short_hash = hash.as_ref().and_then(|it| it.get(..SHORT_HASH_DIGITS)).unwrap_or("no hash");
    let is_approved =
        matches!(&approved, Ok(Some(tool)) if tool.state_of(hash.as_deref()) == State::Approved);
    let signers = if is_approved { signers(workspace, &project) } else { Vec::new() };
    let signed = if signers.is_empty() {
        String::new()
    } else {
        format!(", signed by {}", signers.join(" and "))
    };
    let title =
        format!("{short_hash} · {state}{signed} · can touch: {}", describe(&header.ceiling));
    let standing = Standing {
        name: visible(project.name()).into_owned(),
        hash,
        digest: toolbox.map(|toolbox| toolbox.snapshot().digest().to_string()),
        state,
        ceiling: header.ceiling.iter().map(slice::from_ref).map(describe).collect(),
    };
    Some(CodeLens {
        range: workspace.encoding.range(&document.source, header.span),
        command: Some(Command::new(title, COMMAND.to_owned(), Some(vec![json!(standing)]))),
        data: None,
    })
}

/// The message that answers [`COMMAND`].
pub(crate) fn details(params: ExecuteCommandParams) -> jsonrpc::Result<String> {
    if params.command != COMMAND {
        return Err(Error::invalid_params(format!("the only command is `{COMMAND}`")));
    }
    let (Standing { name, hash, digest, state, .. },) =
        serde_json::from_value(params.arguments.into())
            .map_err(|error| Error::invalid_params(error.to_string()))?;
    let hash = hash.as_deref().unwrap_or("none, since it does not load");
    let digest = digest.as_deref().unwrap_or("none, since it is in no toolbox");
    Ok(format!("`{name}` is {state}. Hash: {hash}. Digest of the saved toolbox: {digest}."))
}

/// A tool that was never approved has no ceiling to widen. The lens tells of a store that fails.
pub(super) fn widenings(workspace: &Workspace, project: &Project) -> Vec<Diagnostic> {
    // This spares every keystroke from opening the store for each open module.
    if !project.has_ceiling() {
        return Vec::new();
    }
    let approved = approved(workspace, project).ok().flatten();
    let ceiling = approved.as_ref().and_then(ApprovedTool::ceiling);
    ceiling.map(|it| beyond_approval(project, it, &workspace.check_options())).unwrap_or_default()
}

fn approved(
    workspace: &Workspace,
    tool: &Project,
) -> Result<Option<ApprovedTool>, synsema_toolbox::Error> {
    toolbox_of(workspace, tool).map_or(Ok(None), |toolbox| toolbox.approved_tool(tool.name()))
}

/// Who signed the tool's approval, safe to show. Nobody has, unless the editor was started with signers.
fn signers(workspace: &Workspace, tool: &Project) -> Vec<String> {
    let signed =
        toolbox_of(workspace, tool).and_then(|toolbox| toolbox.admin().signed_approval().ok()?);
    signed
        .iter()
        .flat_map(|signed| &signed.signers)
        .map(|name| visible(name).into_owned())
        .collect()
}

/// A tool lies directly in its toolbox, and any folder can be approved as one.
fn toolbox_of(workspace: &Workspace, tool: &Project) -> Option<Toolbox> {
    Toolbox::open(workspace.base.join(tool.entry().path()).parent()?).ok()
}
