//! What a host asks of a file before it offers it as a tool.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{
    Builtin, CallsBuiltin, ConvertBuiltin, JsonBuiltin, SystemBuiltin,
};
use synsema_grammar::ast::{ExprKind, Require, Span, StmtKind, Task};

use super::Finding;
use crate::resolve::bound_name;
use crate::{ProjectFile, Safety};

rule! {
    /// A tool that its host would not offer, or would call wrongly.
    ///
    /// - Its name is the file's: a lower-case letter, then up to 39 lower-case letters, digits or
    ///   `_`. It is not that of one of Lampson's own tools, and starts with neither `plugin_` nor
    ///   `mcp_`.
    /// - It has an `intent:` that is not blank, and exports a task of its name.
    /// - `env`, `secret` and `reveal` each name one exact variable. Of those that start with
    ///   `LAMPSON_`, which hold the host's keys, only `LAMPSON_CTX` is allowed.
    /// - No scope holds a comma, which would split it in two.
    /// - No top-level name is `call`, `env`, `type_of`, `json_decode` or `json_encode`. Lampson
    ///   appends lines that use those builtins.
    ///
    /// ```synsema,wrong
    /// intent: "Names the shop."
    /// require env("SHOP_*")
    /// export task main()
    ///     give env("SHOP_NAME")
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Names the shop."
    /// require env("SHOP_NAME")
    /// export task main()
    ///     give env("SHOP_NAME")
    /// ```
    TOOL_SHAPE = "tool-shape", tool: Error
}

const MAX_NAME_BYTES: usize = 40;
const RESERVED_PREFIXES: [&str; 2] = ["plugin_", "mcp_"];
const HOST_TOOLS: &str = "read write edit ls find grep lsp fetch bash process memory todo skill \
    mcp plugin schedule computer_use delegate send board objective";

/// The builtins in the code that Lampson appends to a tool in order to call it.
const TRAILER_BUILTINS: [Builtin; 5] = [
    Builtin::Calls(CallsBuiltin::Call),
    Builtin::System(SystemBuiltin::Env),
    Builtin::Convert(ConvertBuiltin::TypeOf),
    Builtin::Json(JsonBuiltin::JsonDecode),
    Builtin::Json(JsonBuiltin::JsonEncode),
];

pub(super) fn find(file: &ProjectFile) -> Vec<Finding> {
    let mut found = Vec::from_iter(bad_name(file));
    // A line that did not parse may be the intent or the task.
    if file.source().faults().is_empty() {
        found.extend(no_intent(file).into_iter().chain(no_entry(file)));
    }
    found.extend(file.source().top_level().filter_map(|statement| match &statement.kind {
        StmtKind::Require(require) => bad_scope(file, require, statement.span),
        _ => None,
    }));
    found.extend(captured_builtins(file));
    found
}

/// The task that the host calls.
pub(super) fn entry_task(file: &ProjectFile) -> Option<&Task> {
    let name = file.stem();
    tasks(file).filter(|(_, task)| task.exported && *task.name.text == *name).last().map(|it| it.1)
}

fn tasks(file: &ProjectFile) -> impl Iterator<Item = (Span, &Task)> {
    file.source().top_level().filter_map(|statement| match &statement.kind {
        StmtKind::Task(task) => Some((statement.span, &**task)),
        _ => None,
    })
}

fn bad_name(file: &ProjectFile) -> Option<Finding> {
    let name = file.stem();
    let is_well_formed = name.len() <= MAX_NAME_BYTES
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    let reason = if !is_well_formed {
        format!("a name is 1 to {MAX_NAME_BYTES} of `a-z`, `0-9` and `_`, and starts with a letter")
    } else if HOST_TOOLS.split(' ').any(|taken| taken == name) {
        "Lampson has a tool of that name".to_owned()
    } else {
        let prefix = RESERVED_PREFIXES.iter().find(|&prefix| name.starts_with(prefix))?;
        format!("Lampson keeps the names that start with `{prefix}`")
    };
    let span = entry_task(file).map(|task| task.name.span).unwrap_or_default();
    let finding = breach(span, format!("a tool cannot be called `{name}`: {reason}"));
    Some(finding.help("rename the file and its task"))
}

fn no_intent(file: &ProjectFile) -> Option<Finding> {
    let intents = file.source().top_level().filter_map(|statement| match &statement.kind {
        StmtKind::Intent(intent) => Some(intent),
        _ => None,
    });
    let finding = match intents.last() {
        Some(intent) if !intent.value.trim().is_empty() => return None,
        Some(intent) => breach(intent.span, "the tool's `intent:` is blank"),
        None => {
            let first = file.source().top_level().next().map(|statement| statement.span);
            breach(first.unwrap_or_default(), "the tool has no `intent:`")
        }
    };
    Some(finding.help("open the file with `intent: \"…\"`, which tells the model what it does"))
}

fn no_entry(file: &ProjectFile) -> Option<Finding> {
    if entry_task(file).is_some() {
        return None;
    }
    let name = file.stem();
    let message = format!("the tool does not export a task called `{name}`");
    if let Some((Span { start, .. }, task)) = tasks(file).find(|(_, it)| *it.name.text == *name) {
        let finding = breach(task.name.span, message).help("write `export` before `task`");
        let title = "export the task".to_owned();
        return Some(finding.fix(Safety::Guess, title, Span { start, end: start }, "export "));
    }
    let end = file.source().text().trim_end().len() as u32;
    let other = tasks(file).find(|(_, task)| task.exported).map(|(_, task)| task.name.span);
    Some(breach(other.unwrap_or(Span { start: end, end }), message).help(format!(
        "define `export task {name}(…)`, or start the file's name with `_` if it is a module"
    )))
}

fn bad_scope(file: &ProjectFile, require: &Require, span: Span) -> Option<Finding> {
    let scope = match require.scope.map(|scope| &file.tree()[scope].kind) {
        Some(ExprKind::Text(scope)) => &**scope,
        None => "",
        // A computed scope is an error of its own.
        Some(_) => return None,
    };
    let capability = Capability::named(&require.capability.text)?;
    let is_variable =
        matches!(capability, Capability::Env | Capability::Secret | Capability::Reveal);
    let is_exact = scope.starts_with(|first: char| !first.is_ascii_digit())
        && scope.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    Some(if scope.contains(',') {
        breach(span, "a tool's scope cannot hold a comma")
            .help("write one `require` for each scope")
    } else if is_variable && !is_exact {
        breach(span, format!("a tool's `{capability}` must name one exact variable"))
            .help(format!("write `require {capability}(\"NAME\")` for each one that it reads"))
    } else if is_variable && scope.starts_with("LAMPSON_") && scope != "LAMPSON_CTX" {
        breach(span, format!("`{scope}` belongs to Lampson, and a tool may not read it"))
            .help("give the tool a variable of its own")
    } else {
        return None;
    })
}

fn is_in_trailer(name: &str) -> bool {
    Builtin::named(name).is_some_and(|builtin| TRAILER_BUILTINS.contains(&builtin))
}

fn captured_builtins(file: &ProjectFile) -> impl Iterator<Item = Finding> {
    let variables = file.resolution().variables().map(|(_, variable)| variable);
    let clashing = variables.filter(|it| it.is_file_level && is_in_trailer(&it.name));
    clashing.filter_map(|variable| {
        let (name, _) = bound_name(&file.tree()[variable.definition?].kind)?;
        let message = format!("`{}` hides a builtin that Lampson calls the tool with", name.text);
        Some(breach(name.span, message).help("give it another name"))
    })
}

fn breach(span: Span, message: impl Into<String>) -> Finding {
    Finding::new(&TOOL_SHAPE, span, message)
}
