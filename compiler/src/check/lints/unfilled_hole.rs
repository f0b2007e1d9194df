//! A quoted text that is written like a template.

use synsema_bytecode::catalog::{Builtin, TextBuiltin};
use synsema_grammar::ast::{ExprId, ExprKind, Node, Span, StmtKind};

use super::Finding;
use super::walk::Walk;
use crate::Safety;

rule! {
    /// A quoted text that holds `{name}`, where `name` is a variable in scope.
    ///
    /// Only a template, in backticks, fills its holes. A text that is handed to `fmt`, or searched
    /// for with a builtin such as `replace`, is not reported.
    ///
    /// ```synsema,wrong
    /// let name be "Ana"
    /// print("Hello {name}")
    /// ```
    ///
    /// ```synsema,right
    /// let name be "Ana"
    /// print(`Hello {name}`)
    /// ```
    UNFILLED_HOLE = "unfilled-hole", note
}

const FMT: Builtin = Builtin::Text(TextBuiltin::Fmt);

/// The builtins that take a text and then what to look for in it.
const SEARCHES: [&str; 7] =
    ["contains", "ends_with", "index_of", "replace", "replace_text", "split", "starts_with"];

impl Walk<'_> {
    pub(super) fn quoted_text(&mut self, id: ExprId, value: &str, parent: Option<Node>) {
        let named = self.names.named_in_text(id);
        let Some(&first) = named.first() else { return };
        if self.wants_braces(id, parent) {
            return;
        }
        let span = self.tree[id].span;
        let message = format!("`{{{}}}` is not filled in between quotes", self.names[first].name);
        let mut finding = Finding::new(&UNFILLED_HOLE, span, message)
            .help("put the text in backticks, which makes it a template");

        // Any other brace would become a hole too, and a template has no `\u{…}`.
        let inside = self.source.excerpt(Span { start: span.start + 1, end: span.end - 1 });
        let has_only_holes = value.matches('{').count() == named.len();
        if has_only_holes && !inside.contains('`') && !inside.contains(r"\u") {
            let title = "make it a template".to_owned();
            finding = finding.fix(Safety::Guess, title, span, &format!("`{inside}`"));
        }
        self.report(finding);
    }

    /// Whether the text goes where its braces are filled in later, or are searched for.
    fn wants_braces(&mut self, text: ExprId, parent: Option<Node>) -> bool {
        match parent {
            Some(Node::Expr(call)) => {
                let ExprKind::Call { callee, arguments, .. } = &self.tree[call].kind else {
                    return false;
                };
                let Some(builtin) = self.builtin(*callee) else { return false };
                let is_subject = arguments.iter().take(2).any(|argument| argument.value == text);
                is_subject && (builtin == FMT || SEARCHES.contains(&builtin.entry().name))
            }
            Some(Node::Stmt(statement)) => {
                matches!(self.tree[statement].kind, StmtKind::Let { .. }) && self.mentions_fmt()
            }
            None => false,
        }
    }

    fn mentions_fmt(&mut self) -> bool {
        let search = || self.names.builtin_uses(self.tree).any(|(_, builtin)| builtin == FMT);
        *self.mentions_fmt.get_or_insert_with(search)
    }
}
