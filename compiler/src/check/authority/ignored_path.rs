//! Grants that seem to stop at a path.

use synsema_bytecode::capability::{Capability, Grant};

use super::ceiling::{Ceiling, Line};
use crate::Diagnostic;

rule! {
    /// A path in a `net` scope, which does not narrow it.
    ///
    /// The grant covers the whole host, with any method, and so does a secret's tie to a host. To
    /// hold a tool to certain methods and paths, list them as its `requests` in `policy.toml`.
    ///
    /// ```synsema,wrong
    /// require net("https://post.example/track/*")
    /// print(http_get("https://post.example/track/P-1").status)
    /// ```
    ///
    /// ```synsema,right
    /// require net("post.example")
    /// print(http_get("https://post.example/track/P-1").status)
    /// ```
    IGNORED_PATH = "ignored-path", note
}

pub(super) fn find(ceiling: &Ceiling<'_>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for line in &ceiling.lines {
        for scope in written_hosts(line) {
            let Ok(grant) = Grant::new(Capability::Net, Some(scope), &ceiling.anchors) else {
                continue;
            };
            // The only slash that a grant keeps is that of an address range.
            let Some(host) = grant.scope().filter(|host| !host.contains('/')) else { continue };
            if !has_narrow_path(scope) {
                continue;
            }
            // The path is not quoted, since a webhook's path is its password.
            let message = format!("the path is ignored, so this covers all of `{host}`");
            let help = "write the host alone, and list the paths as `requests` in `policy.toml`";
            found.push(Diagnostic::new(&IGNORED_PATH, line.written.place(), message).help(help));
        }
    }
    found
}

/// The literal scope of a `net` line, or the hosts that a secret's line ties it to.
fn written_hosts<'a>(line: &'a Line<'_>) -> impl Iterator<Item = &'a str> {
    let own = line.requirement.scope.iter().filter(|_| line.capability() == Capability::Net);
    own.chain(&line.requirement.hosts).filter_map(|scope| scope.as_literal())
}

/// Whether a scope has a path that a reader would take for a limit, as `/` and `/*` are not.
fn has_narrow_path(scope: &str) -> bool {
    let location = scope.split_once("://").map_or(scope, |(_, rest)| rest);
    location.split_once('/').is_some_and(|(_, path)| !matches!(path, "" | "*" | "**"))
}
