//! Ceilings under which private data can go anywhere.

use synsema_bytecode::capability::Capability::{Db, DbRead, Env, File, FileRead, Net, Secret};

use super::ceiling::{Ceiling, Line};
use crate::Diagnostic;

rule! {
    /// A tool that can read private data and reach any host.
    ///
    /// Private data is the caller's ctx, a variable, a secret, a file or a database. One planted
    /// instruction can have such a tool send it to a stranger.
    ///
    /// ```synsema,wrong
    /// intent: "Sends the day's orders."
    /// require file.read("orders.json")
    /// require net
    /// export task main(url)
    ///     give http_post(url, read_file("orders.json"))["status"]
    /// ```
    ///
    /// ```synsema,right
    /// intent: "Sends the day's orders."
    /// require file.read("orders.json")
    /// require net("books.shop.example")
    /// export task main(url)
    ///     give http_post(url, read_file("orders.json"))["status"]
    /// ```
    EXFILTRATION_PATH = "exfiltration-path", tool: Warning
}

pub(super) fn find(ceiling: &Ceiling<'_>) -> Option<Diagnostic> {
    let exit = ceiling.lines.iter().find(|line| line.capability() == Net && line.is_open())?;
    let source = ceiling.lines.iter().find(|line| is_private(line))?.written;
    let message = format!("what `{}` reads can be sent to any host", source.text());
    let warning = Diagnostic::new(&EXFILTRATION_PATH, exit.written.place(), message)
        .remark("it can leave by this grant")
        .secondary(source.place(), "private data comes in by this one")
        .help("name the hosts, or split the tool in two");
    Some(warning)
}

fn is_private(line: &Line<'_>) -> bool {
    // A secret that is bound to hosts goes to no other.
    matches!(line.capability(), Env | Secret | File | FileRead | Db | DbRead)
        && line.requirement.hosts.is_empty()
}
