//! Grants that stand where a reviewer does not look for them.

use super::ceiling::Ceiling;
use super::header::Header;
use crate::{Diagnostic, Fix, Safety};

rule! {
    /// A top-level `require` below the header.
    ///
    /// The header is the run of `intent:`, `require` and `use` lines that opens a file. A line
    /// further down grants just as much, for the whole run, and is easy to read past.
    ///
    /// ```synsema,wrong
    /// print("Rolling")
    /// require random
    /// print(random_int(1, 6))
    /// ```
    ///
    /// ```synsema,right
    /// require random
    /// print("Rolling")
    /// print(random_int(1, 6))
    /// ```
    LATE_REQUIRE = "late-require", program: Warning, tool: Error
}

pub(super) fn find(header: &Header<'_>, ceiling: &Ceiling<'_>) -> impl Iterator<Item = Diagnostic> {
    ceiling.lines.iter().filter(|line| !header.holds(line.written.span)).map(|line| {
        let written = line.written;
        let message = format!("`{}` is granted below the header", written.text());
        let late = Diagnostic::new(&LATE_REQUIRE, written.place(), message)
            .remark("this grants for the whole run")
            .help("move it to the top of the file, where a reviewer looks for grants");
        let late = header.mark(late, "the header ends here");
        // A computed scope may use a `let` that has to stay above it.
        if line.requirement.is_literal() {
            let edits = header.adopt(written.file, written.span);
            late.fix(Fix::new(Safety::Safe, "move it to the header", edits))
        } else {
            late
        }
    })
}
