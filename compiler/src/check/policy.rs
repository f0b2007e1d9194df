//! The rules about a toolbox's `policy.toml`. The toolbox reads that file, and reports through these.

use std::ops::Range;
use std::sync::Arc;

use synsema_grammar::ast::{ExprId, ExprKind, Node, Span, StmtKind};

use crate::{Diagnostic, Place, SourceFile};

rule! {
    /// A `policy.toml` that is not valid, so that its toolbox can be neither approved nor called.
    ///
    /// The policy of each toolbox that holds a checked tool is read.
    ///
    /// ```synsema
    /// -- menu.syn
    /// intent: "Tells what is baked today."
    /// export task menu()
    ///     give "rye"
    /// ```
    ///
    /// ```toml,wrong
    /// [callers.support]
    /// tools = ["menus"]
    /// ```
    ///
    /// ```toml,right
    /// [callers.support]
    /// tools = ["menu"]
    /// ```
    INVALID_POLICY = "invalid-policy", tool: Error
}

rule! {
    /// A `policy.toml` that allows more than the `toolbox.json` given with `--baseline` does, or is removed.
    ///
    /// It is judged as the review of `synsema tools approve` judges it. Once a person has agreed to the
    /// wider policy, write the baseline again with `synsema compile`.
    ///
    /// With a baseline in which `support` has the mask `card`:
    ///
    /// ```synsema
    /// -- customer.syn
    /// intent: "Looks up the customer."
    /// export task customer()
    ///     give {"name": "Ana", "card": "4111"}
    /// ```
    ///
    /// ```toml,wrong
    /// [callers.support]
    /// tools = ["customer"]
    /// ```
    ///
    /// ```toml,right
    /// [callers.support]
    /// tools = ["customer"]
    /// mask = ["card"]
    /// ```
    POLICY_WIDENED = "policy-widened", tool: Error
}

rule! {
    /// Something that leaves a policy, or a part of one, with no effect.
    ///
    /// - A file is nearly named `policy.toml`, and so is not read.
    /// - A masked name holds a space or a comma, or differs only in letter case from a field that a source names.
    /// - A pattern in `requests` or `reads` names a host that its tool is not granted.
    /// - A pattern in `reads` is outside the tool's `requests`, which denies it.
    /// - A caller has `trusted` and no `private`, or trusts something that is no host, file or database.
    /// - The folder given with `--baseline` records no callers, so the policy is compared with nothing.
    ///
    /// ```synsema
    /// -- customer.syn
    /// intent: "Looks up the customer."
    /// export task customer()
    ///     give {"name": "Ana", "Card": "4111"}
    /// ```
    ///
    /// ```toml,wrong
    /// [callers.support]
    /// tools = ["customer"]
    /// mask = ["card"]
    /// ```
    ///
    /// ```toml,right
    /// [callers.support]
    /// tools = ["customer"]
    /// mask = ["Card"]
    /// ```
    POLICY_SLIP = "policy-slip", note
}

rule! {
    /// A caller has a tool that can read files, a database or a secret, and a tool whose arguments choose the host
    /// of a request or reach a command.
    ///
    /// A fooled model can give the second what it got from the first. With the place in the caller's `private`,
    /// that waits for a person. A place that holds nothing private needs no guard.
    ///
    /// ```synsema
    /// -- share.syn
    /// intent: "Sends the orders to one of two partners."
    /// require file.read("data/orders.json")
    /// require net("mill.example")
    /// require net("dairy.example")
    /// export task share(url)
    ///     give http_post(url, read_file("data/orders.json")).status
    /// ```
    ///
    /// ```toml,wrong
    /// [callers.support]
    /// tools = ["share"]
    /// ```
    ///
    /// ```toml,right
    /// [callers.support]
    /// tools = ["share"]
    /// private = ["file.read=data/orders.json"]
    /// ```
    UNGUARDED_ROUTE = "unguarded-route", note
}

/// A policy's file, as a place for findings.
#[derive(Debug)]
pub struct PolicyFile {
    path: Arc<str>,
    source: Arc<SourceFile>,
}

impl PolicyFile {
    /// `path` names it in messages.
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        Self { path: path.into(), source: Arc::new(SourceFile::unparsed(bytes)) }
    }

    /// A finding of `invalid-policy`.
    pub fn invalid(&self, span: Range<usize>, message: &str) -> Diagnostic {
        Diagnostic::new(&INVALID_POLICY, self.place(span), message)
    }

    /// A finding of `policy-widened`.
    pub fn widened(&self, span: Range<usize>, message: &str) -> Diagnostic {
        Diagnostic::new(&POLICY_WIDENED, self.place(span), message)
            .remark("the baseline does not allow this")
            .help("narrow it, or have it reviewed and update the baseline with `synsema compile`")
    }

    /// A finding of `policy-slip`.
    pub fn slip(&self, span: Range<usize>, message: &str) -> Diagnostic {
        Diagnostic::new(&POLICY_SLIP, self.place(span), message)
    }

    /// A finding of `unguarded-route`. `line` is what would guard it.
    pub fn unguarded_route(&self, span: Range<usize>, message: &str, line: &str) -> Diagnostic {
        Diagnostic::new(&UNGUARDED_ROUTE, self.place(span), message)
            .help(format!("give the caller `{line}`, and list in `trusted` where that data may go"))
    }

    fn place(&self, span: Range<usize>) -> Place {
        let text = self.source.text();
        let start = text.floor_char_boundary(span.start) as u32;
        let end = text.ceil_char_boundary(span.end.min(text.len())) as u32;
        Place {
            path: Arc::clone(&self.path),
            source: Arc::clone(&self.source),
            span: Span { start, end },
        }
    }
}

/// What a source uses as the keys of maps: in a literal, after a dot, in brackets, or in a `type`.
pub fn field_names(source: &SourceFile) -> Vec<&str> {
    let tree = source.tree();
    let as_text = |key: ExprId| match &tree[key].kind {
        ExprKind::Text(text) => Some(&**text),
        _ => None,
    };

    let mut names = Vec::new();
    for node in source.nodes() {
        match node {
            Node::Expr(id) => match &tree[id].kind {
                ExprKind::Map(entries) => {
                    names.extend(entries.iter().filter_map(|&(key, _)| as_text(key)))
                }
                ExprKind::Member { field, .. } => names.push(&*field.text),
                ExprKind::Index { index, .. } => names.extend(as_text(*index)),
                _ => {}
            },
            Node::Stmt(id) => {
                if let StmtKind::Type { fields, .. } = &tree[id].kind {
                    names.extend(fields.iter().map(|(name, _)| &*name.text));
                }
            }
        }
    }
    names
}
