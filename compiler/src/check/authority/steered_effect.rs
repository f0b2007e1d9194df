//! Effects in which the model's arguments have too much say.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{Builtin, SqlBuiltin};

use super::ceiling::Ceiling;
use crate::effects::{Effect, Effects, Scope};
use crate::{Diagnostic, Project};

rule! {
    /// A tool's parameter that becomes part of SQL text or a command, or that chooses the host
    /// under a wildcard grant.
    ///
    /// The model writes the arguments, and whoever fools the model writes them too.
    ///
    /// ```synsema,wrong
    /// intent: "Tells whether a branch is open."
    /// require net("*.shop.example")
    /// export task main(branch)
    ///     give http_get(`https://{branch}.shop.example/open`)["body"]
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Tells whether a branch is open."
    /// require net("api.shop.example")
    /// export task main(branch)
    ///     give http_get(`https://api.shop.example/open/{url_encode(branch)}`)["body"]
    /// ```
    STEERED_EFFECT = "steered-effect", tool: Warning
}

pub(super) fn find(project: &Project, ceiling: &Ceiling<'_>, effects: &Effects) -> Vec<Diagnostic> {
    let wildcard = ceiling.lines.iter().find(|line| line.has_many_hosts());
    let judge = |effect: &Effect| {
        let warning = |what: &str, help: &str| {
            let names = effect.steered_by.join("`, `");
            let builtin = effect.builtin.entry().name;
            let message = format!("the model chooses {what} of `{builtin}` through `{names}`");
            let place = project.file(effect.file).place(effect.span);
            Diagnostic::new(&STEERED_EFFECT, place, message).help(help)
        };
        Some(match effect.capability {
            Capability::Net if effect.scope == Scope::Unknown => {
                warning("the host", "grant each host by name, or fix the host in the URL")
                    .secondary(wildcard?.written.place(), "this leaves the choice open")
            }
            Capability::Db | Capability::DbRead
                if effect.builtin != Builtin::Sql(SqlBuiltin::DbOpen) =>
            {
                warning("the SQL text", "write `?` in the text, and pass the value as a parameter")
            }
            Capability::Exec => warning(
                "the command line",
                "fix the command, and put `--` before the arguments that the model writes",
            ),
            _ => return None,
        })
    };
    effects.reachable().filter(|effect| !effect.steered_by.is_empty()).filter_map(judge).collect()
}
