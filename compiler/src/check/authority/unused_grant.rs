//! Grants that nothing needs.

use super::ceiling::Ceiling;
use super::needs::Needs;
use crate::{Diagnostic, Edit, Fix, Safety};

rule! {
    /// A grant that no reachable effect can need.
    ///
    /// It asks a reviewer to approve more than the code does, and a later edit can use it without
    /// any change to the header. The rule is silent while some of the code does not load or does
    /// not run here.
    ///
    /// ```synsema,wrong
    /// require net("shop.example")
    /// print("Open from 7 to 14")
    /// ```
    ///
    /// ```synsema,right
    /// print("Open from 7 to 14")
    /// ```
    UNUSED_GRANT = "unused-grant", program: Warning, tool: Warning
}

pub(super) fn find(ceiling: &Ceiling<'_>, needs: &Needs<'_>) -> impl Iterator<Item = Diagnostic> {
    let lines = ceiling.lines.iter();
    lines.filter(|line| needs.users(line).is_some_and(|users| users.is_empty())).map(|line| {
        let place = line.written.place();
        let message = format!("`{}` is granted and never used", line.written.text());
        Diagnostic::new(&UNUSED_GRANT, place.clone(), message)
            .remark("nothing that can run needs this")
            .help("delete the line")
            .fix(Fix::new(Safety::Safe, "drop the unused grant", [Edit::delete_lines(place)]))
    })
}
