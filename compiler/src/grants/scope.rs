//! The few expressions that a scope can be made of.

use std::fmt;

use foldhash::HashMap;
use synsema_bytecode::capability::{ScopeExpression, Term};
use synsema_bytecode::catalog::{Builtin, SystemBuiltin};
use synsema_grammar::ast::{
    Argument, Arithmetic, ExprId, ExprKind, Number, Span, StmtKind, TemplatePart,
};

use crate::SourceFile;
use crate::depth::Depth;
use crate::resolve::Meaning;

pub(super) const WHAT_IS_ALLOWED: &str = "a scope is made of texts, numbers, `+`, templates, \
    `env(name, default)`, and earlier top-level `let` names that are made the same way and never `set`";

/// Every scope copies the constants that it uses, so this bounds what one line can cost.
const MAX_PARTS: usize = 4096;

/// Why a scope cannot be worked out at load.
pub(super) struct ScopeFault {
    pub(super) span: Span,
    is_too_large: bool,
}

impl fmt::Display for ScopeFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_too_large {
            write!(f, "a computed scope has at most {MAX_PARTS} parts")
        } else {
            f.write_str("a scope is worked out before the program runs, and this cannot be")
        }
    }
}

pub(super) fn lower(source: &SourceFile, scope: ExprId) -> Result<ScopeExpression, ScopeFault> {
    let mut lowering = Lowering {
        source,
        result: ScopeExpression::default(),
        constants: HashMap::default(),
        parts: 0,
        depth: Depth::default(),
    };
    lowering.term(scope)?;
    Ok(lowering.result)
}

struct Lowering<'a> {
    source: &'a SourceFile,
    result: ScopeExpression,
    /// The term of each `let` value met so far, so that `a + a` does not double the work.
    constants: HashMap<ExprId, u32>,
    parts: usize,
    depth: Depth,
}

impl Lowering<'_> {
    fn term(&mut self, id: ExprId) -> Result<u32, ScopeFault> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(ScopeFault { is_too_large: true, ..self.fault(id) });
        }
        let term = self.depth.enter().run(|| self.new_term(id));
        self.depth.leave();
        term
    }

    fn new_term(&mut self, id: ExprId) -> Result<u32, ScopeFault> {
        let term = match &self.source.tree()[id].kind {
            ExprKind::Text(text) => Term::Text(text.to_string()),
            ExprKind::Number(Number::Integer(integer)) => Term::Number(integer.to_string()),
            ExprKind::Number(Number::Float(float)) => Term::Number(format!("{float:?}")),
            ExprKind::Number(Number::Decimal(digits) | Number::Big { digits, radix: 10 }) => {
                Term::Number(digits.to_string())
            }
            &ExprKind::Arithmetic { operator: Arithmetic::Add, left, right } => {
                Term::Add(self.term(left)?, self.term(right)?)
            }
            ExprKind::Template(parts) => {
                let parts = parts.iter().map(|part| match part {
                    TemplatePart::Text(text) => Ok(self.result.push(Term::Text(text.to_string()))),
                    TemplatePart::Hole(hole) => self.term(*hole),
                });
                Term::Template(parts.collect::<Result<_, _>>()?)
            }
            ExprKind::Call { callee, arguments, .. } if self.is_env(*callee) => match **arguments {
                [Argument { name: None, value }] => {
                    Term::Env { name: self.term(value)?, default: None }
                }
                [Argument { name: None, value }, Argument { name: None, value: default }] => {
                    Term::Env { name: self.term(value)?, default: Some(self.term(default)?) }
                }
                _ => return Err(self.fault(id)),
            },
            ExprKind::Name(_) => return self.constant(id),
            _ => return Err(self.fault(id)),
        };
        Ok(self.result.push(term))
    }

    fn constant(&mut self, name: ExprId) -> Result<u32, ScopeFault> {
        let value = self.value_of(name).ok_or_else(|| self.fault(name))?;
        if let Some(&term) = self.constants.get(&value) {
            return Ok(term);
        }
        let term = self.term(value)?;
        self.constants.insert(value, term);
        Ok(term)
    }

    /// The value of the earlier top-level `let` that is a name's only binding.
    fn value_of(&self, name: ExprId) -> Option<ExprId> {
        let tree = self.source.tree();
        let resolution = self.source.resolution();
        let variable = &resolution[resolution.reference(name)?.variables().next()?];
        let definition = &tree[variable.definition?];
        let StmtKind::Let { value, .. } = definition.kind else { return None };
        let is_top_level =
            tree.body.binary_search_by_key(&definition.span, |&id| tree[id].span).is_ok();
        let is_earlier = definition.span.end <= tree[name].span.start;
        (is_top_level && is_earlier && !variable.is_rebound).then_some(value)
    }

    fn is_env(&self, callee: ExprId) -> bool {
        let meaning = self.source.resolution().certain(callee);
        matches!(meaning, Some(Meaning::Builtin(Builtin::System(SystemBuiltin::Env))))
    }

    fn fault(&self, id: ExprId) -> ScopeFault {
        ScopeFault { span: self.source.tree()[id].span, is_too_large: false }
    }
}
