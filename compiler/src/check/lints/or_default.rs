//! `or` used to give a default.

use synsema_grammar::ast::{ExprId, ExprKind, Span};

use super::Finding;
use crate::{Safety, SourceFile};

rule! {
    /// An `or` that ends in a text, a number, a list or a map, as if it gave a default.
    ///
    /// `or` gives `true` or `false`, and never one of its operands.
    ///
    /// ```synsema,wrong
    /// let name be nothing
    /// print(name or "guest")
    /// ```
    ///
    /// ```synsema,right
    /// let name be nothing
    /// print(when name then name otherwise "guest")
    /// ```
    OR_DEFAULT = "or-default", note
}

pub(super) fn find(
    source: &SourceFile,
    whole: Span,
    left: ExprId,
    right: ExprId,
) -> Option<Finding> {
    use ExprKind::{Comparison, List, Map, Name, Number, Template, Text};
    let left = &source.tree()[left];
    let right = &source.tree()[right];
    if !matches!(right.kind, Text(_) | Template(_) | Number(_) | List(_) | Map(_)) {
        return None;
    }
    let finding = Finding::new(&OR_DEFAULT, right.span, "`or` gives a bool, and never this value");
    // With parentheses between them, the operands cannot be replaced as one span.
    let between = source.excerpt(Span { start: left.span.end, end: right.span.start });
    Some(match (&left.kind, &right.kind) {
        (Comparison { .. }, _) => finding.help("compare on both sides, or write `x in [a, b]`"),
        (Name(name), Text(_) | Number(_)) if between.trim() == "or" => {
            let choice =
                format!("when {name} then {name} otherwise {}", source.excerpt(right.span));
            let title = "choose with `when`".to_owned();
            let finding = finding.help(format!("write `{choice}`"));
            finding.fix(Safety::Guess, title, whole, &format!("({choice})"))
        }
        _ => finding.help("for a default, write `when value then value otherwise default`"),
    })
}
