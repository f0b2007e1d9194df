//! Grants that leave a fooled model too much room.

use std::collections::BTreeSet;

use synsema_bytecode::capability::{Anchors, Capability, Grant, glob_matches};

use super::ceiling::{Ceiling, Line};
use super::needs::Needs;
use crate::check::{Kind, Subject};
use crate::effects::Scope;
use crate::{Diagnostic, Edit, Fix, Safety};

rule! {
    /// A tool's grant that hardly limits it.
    ///
    /// That is `net`, `file`, `exec` or `db` with no scope; `*` for a host, command or database; a
    /// path outside the project; a shell or an interpreter, which runs anything; and `secret`
    /// beside an SQLite database, since a secret that is stored can be read back as plain text.
    ///
    /// ```synsema,wrong
    /// intent: "Tells whether the shop is open."
    /// require net
    /// export task main()
    ///     give http_get("https://shop.example/open")["body"]
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Tells whether the shop is open."
    /// require net("shop.example")
    /// export task main()
    ///     give http_get("https://shop.example/open")["body"]
    /// ```
    BROAD_GRANT = "broad-grant", tool: Warning
}

/// Commands that run whatever their arguments say, without any version number.
const INTERPRETERS: &str = "ash awk bash bun busybox cmd csh dash deno env fish gawk ksh lua \
    luajit node nodejs npx osascript perl php powershell pwsh pypy python rscript ruby sh sudo \
    synsema tclsh tcsh xargs zsh";

pub(super) fn find(
    subject: &Subject<'_>,
    ceiling: &Ceiling<'_>,
    needs: &Needs<'_>,
) -> Vec<Diagnostic> {
    let project = project_scopes(subject, &ceiling.anchors);
    let database = ceiling.lines.iter().find(|line| line.may_cover_sqlite());
    let judge = |line: &Line<'_>| {
        let warning = |fault: &str, help: &str| {
            let message = format!("`{}` {fault}", line.written.text());
            Diagnostic::new(&BROAD_GRANT, line.written.place(), message).help(help)
        };
        if line.capability() == Capability::Secret {
            let help = "a stored secret reads back as plain text; give the two to separate tools";
            let warning = warning("beside `db` amounts to `reveal`", help);
            return Some(warning.secondary(database?.written.place(), "it can be stored here"));
        }
        let (fault, help) = breadth(line, &project, &ceiling.anchors)?;
        let mut warning = warning(fault, help);
        warning.fixes.extend(narrowing(line, &ceiling.anchors, needs));
        Some(warning)
    };
    ceiling.lines.iter().filter_map(judge).collect()
}

/// What is too broad about a line, and what to do about it.
fn breadth(
    line: &Line<'_>,
    project: &[Grant],
    anchors: &Anchors,
) -> Option<(&'static str, &'static str)> {
    const NAME_PATHS: &str = "name the files or the folder of the project that it needs";
    let is_file = Capability::File.includes(line.capability());
    Some(match (line.capability(), line.grant.as_ref()?.scope()) {
        (Capability::Net, _) if line.is_open() => ("reaches any host", "name each host"),
        (Capability::Exec, _) if line.is_open() => ("runs any command", "name each command"),
        (Capability::Db | Capability::DbRead, _) if line.is_open() => {
            ("opens any database", "name the database")
        }
        (Capability::Exec, Some(command)) if is_interpreter(command) => {
            ("runs any code that it is handed", "grant the command that does the work instead")
        }
        (_, None) if is_file => ("reaches the whole disk", NAME_PATHS),
        (capability, Some(path))
            if (is_file || (Capability::Db.includes(capability) && !path.contains(':')))
                && is_outside(path, project, anchors) =>
        {
            ("reaches outside the project", NAME_PATHS)
        }
        _ => return None,
    })
}

fn is_interpreter(command: &str) -> bool {
    let name = command.rsplit(['/', '\\']).next().unwrap_or(command).to_lowercase();
    let name = name.trim_end_matches(".exe");
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    INTERPRETERS.split(' ').any(|interpreter| glob_matches(name, interpreter))
}

/// The grants that together cover a tool's project. A tools folder is two steps below its top.
fn project_scopes(subject: &Subject<'_>, anchors: &Anchors) -> Vec<Grant> {
    let scopes: &[&str] = if Kind::is_in_tools_folder(subject.project.entry(), subject.options) {
        &["**", "../**", "../../**"]
    } else {
        &["**"]
    };
    scopes.iter().filter_map(|it| Grant::new(Capability::File, Some(it), anchors).ok()).collect()
}

fn is_outside(path: &str, project: &[Grant], anchors: &Anchors) -> bool {
    // A `~` is still there only if the home folder is not known.
    path.split('/').next() == Some("~")
        || Grant::new(Capability::File, Some(path), anchors)
            .is_ok_and(|grant| !project.iter().any(|own| own.covers_grant(&grant)))
}

/// Replaces a line with what its effects ask for, if all of that is known and is less.
fn narrowing(line: &Line<'_>, anchors: &Anchors, needs: &Needs<'_>) -> Option<Fix> {
    let own = line.grant.as_ref()?;
    let mut lines = BTreeSet::new();
    for effect in needs.users(line)? {
        let wanted = effect.wanted(anchors).filter(|_| matches!(effect.scope, Scope::Exact(_)))?;
        if !own.covers_grant(&wanted) || wanted.covers_grant(own) {
            return None;
        }
        lines.insert(effect.wanted(&Anchors::default())?.require_line());
    }
    // A host that is named may resolve to a private address, which a wildcard never reaches.
    let names_hosts =
        line.capability() == Capability::Net || lines.iter().any(|it| it.contains("://"));
    let safety = if names_hosts { Safety::Guess } else { Safety::Safe };
    let edit = Edit::replace(line.written.place(), &Vec::from_iter(lines).join("\n"));
    (!edit.text.is_empty()).then(|| Fix::new(safety, "narrow it to what is used", [edit]))
}
