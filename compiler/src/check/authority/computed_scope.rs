//! Scopes that cannot be read off the page.

use super::ceiling::Ceiling;
use crate::{Diagnostic, Edit, Fix, Safety};

rule! {
    /// A grant whose scope is not a literal.
    ///
    /// No reviewer can read what it allows, and a variable can change that after the approval.
    /// Lampson gives such a tool the whole capability.
    ///
    /// ```synsema,wrong
    /// require env("SHOP_HOST")
    /// require net(env("SHOP_HOST"))
    /// print(http_get("https://shop.example/hours")["status"])
    /// ```
    ///
    /// ```synsema,right
    /// require net("shop.example")
    /// print(http_get("https://shop.example/hours")["status"])
    /// ```
    COMPUTED_SCOPE = "computed-scope", program: Warning, tool: Error
}

pub(super) fn find(ceiling: &Ceiling<'_>) -> impl Iterator<Item = Diagnostic> {
    // A scope that cannot be worked out at all stops the load, and is reported as that.
    let computed = ceiling.lines.iter().filter(|line| !line.requirement.is_literal());
    computed.filter(|line| line.written.loads()).map(|line| {
        let place = line.written.place();
        let message = format!("the scope of this `{}` grant is computed", line.capability());
        let computed = Diagnostic::new(&COMPUTED_SCOPE, place.clone(), message)
            .remark("a reviewer cannot read what this allows")
            .help("write the scope out in quotes");
        // With no anchors, `~` stays as it was written.
        match line.requirement.constant_grant(&Default::default()) {
            Some(Ok(grant)) => {
                let edit = Edit::replace(place, &grant.require_line());
                computed.fix(Fix::new(Safety::Guess, "write the scope out", [edit]))
            }
            _ => computed,
        }
    })
}
