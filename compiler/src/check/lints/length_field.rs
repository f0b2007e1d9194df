//! `.length` on a list or a text.

use foldhash::HashSet;
use synsema_grammar::ast::{Arithmetic, ExprId, ExprKind, Node, Span, StmtKind};

use super::Finding;
use super::walk::Walk;
use crate::Safety;
use crate::resolve::VariableId;

rule! {
    /// `.length` on a list or a text, which fails because only a map has fields.
    ///
    /// It is reported where the file shows what the value is: a literal, the result of a builtin
    /// such as `split`, a typed parameter, or a variable that is given only such values.
    ///
    /// ```synsema,wrong
    /// let loaves be ["rye", "spelt"]
    /// print(loaves.length)
    /// ```
    ///
    /// ```synsema,right
    /// let loaves be ["rye", "spelt"]
    /// print(length(loaves))
    /// ```
    LENGTH_FIELD = "length-field", note
}

/// Builtins that give a list or a text whatever they are given.
const SEQUENCE_BUILTINS: [&str; 16] = [
    "append",
    "apply",
    "args",
    "csv_parse",
    "flatten",
    "keys",
    "list_dir",
    "range",
    "reverse",
    "slice",
    "sort",
    "sort_by",
    "split",
    "text",
    "values",
    "where",
];

impl Walk<'_> {
    /// Judges the `.length` reads of the whole file, since a later `set` can make one right.
    pub(super) fn find_length_fields(&mut self) {
        if self.length_reads.is_empty() {
            return;
        }
        let sequences = self.sequence_variables();
        for (whole, object, field) in std::mem::take(&mut self.length_reads) {
            let variable = self.names.only_variable(object);
            if self.is_sequence(object) || variable.is_some_and(|it| sequences.contains(&it)) {
                self.findings.push(self.length_finding(whole, object, field));
            }
        }
    }

    fn length_finding(&self, whole: Span, object: ExprId, field: Span) -> Finding {
        let finding = Finding::new(&LENGTH_FIELD, field, "a list or a text has no field `length`");
        match &self.tree[object].kind {
            ExprKind::Name(name) if self.source.excerpt(whole) == format!("{name}.length") => {
                let call = format!("length({name})");
                let title = format!("write `{call}`");
                finding.help(&title).fix(Safety::Guess, title, whole, &call)
            }
            _ => finding.help("call `length(…)` on it"),
        }
    }

    /// The variables that start as a list or a text, and are never given anything else.
    fn sequence_variables(&self) -> HashSet<VariableId> {
        let mut sequences = HashSet::default();
        let mut others = HashSet::default();
        for node in self.source.nodes() {
            let Node::Stmt(statement) = node else { continue };
            match &self.tree[statement].kind {
                StmtKind::Let { name, value, .. } => {
                    let kind = if self.is_sequence(*value) { &mut sequences } else { &mut others };
                    kind.extend(self.names.binding(name.span));
                }
                StmtKind::Set { target, value } if !self.is_sequence(*value) => {
                    let reference = self.names.reference(*target);
                    others.extend(reference.into_iter().flat_map(|it| it.variables()));
                }
                StmtKind::Task(task) => {
                    for parameter in &task.parameters {
                        let declared = parameter.declared_type.as_ref().map(|it| &*it.text);
                        let is_sequence = matches!(declared, Some("list" | "text"));
                        let kind = if is_sequence { &mut sequences } else { &mut others };
                        kind.extend(self.names.binding(parameter.name.span));
                    }
                }
                _ => {}
            }
        }
        sequences.retain(|variable| !others.contains(variable));
        sequences
    }

    fn is_sequence(&self, value: ExprId) -> bool {
        let is_literal = |id: ExprId| {
            matches!(
                self.tree[id].kind,
                ExprKind::List(_) | ExprKind::Text(_) | ExprKind::Template(_)
            )
        };
        match self.tree[value].kind {
            ExprKind::Call { callee, .. } => {
                self.builtin(callee).is_some_and(|it| SEQUENCE_BUILTINS.contains(&it.entry().name))
            }
            ExprKind::Arithmetic { operator: Arithmetic::Add, left, right } => {
                is_literal(left) || is_literal(right)
            }
            _ => is_literal(value),
        }
    }
}
