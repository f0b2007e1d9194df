//! The values of expressions that are literals.

use serde_json::Value;
use synsema_grammar::ast::{ExprId, ExprKind, Number, Tree};

use crate::SourceFile;

/// A literal that nests deeper is not shown, since many readers of JSON would refuse the outline.
const MAX_DEPTH: usize = 64;

/// A quoted text, or a number as it is written.
pub(super) fn text(source: &SourceFile, id: ExprId) -> Option<String> {
    let expression = &source.tree()[id];
    match &expression.kind {
        ExprKind::Text(text) => Some(text.to_string()),
        ExprKind::Number(Number::Integer(integer)) => Some(integer.to_string()),
        ExprKind::Number(_) => Some(source.excerpt(expression.span).to_owned()),
        _ => None,
    }
}

/// A number, text, bool or `nothing`, or a list or map of those.
pub(crate) fn json(tree: &Tree, id: ExprId) -> Option<Value> {
    nested(tree, id, MAX_DEPTH)
}

fn nested(tree: &Tree, id: ExprId, depth_left: usize) -> Option<Value> {
    let inner = |id| nested(tree, id, depth_left.checked_sub(1)?);
    match &tree[id].kind {
        ExprKind::Nothing => Some(Value::Null),
        ExprKind::Bool(value) => Some((*value).into()),
        ExprKind::Text(text) => Some((**text).into()),
        ExprKind::Number(literal) => number(literal, 1),
        ExprKind::Negate(operand) => match &tree[*operand].kind {
            ExprKind::Number(literal) => number(literal, -1),
            _ => None,
        },
        ExprKind::List(items) => items.iter().map(|&item| inner(item)).collect(),
        ExprKind::Map(entries) => {
            let entry = |&(key, value)| match inner(key)? {
                Value::String(key) => Some((key, inner(value)?)),
                _ => None,
            };
            entries.iter().map(entry).collect()
        }
        _ => None,
    }
}

/// The nearest number that JSON readers agree on.
fn number(literal: &Number, sign: i8) -> Option<Value> {
    let size = match literal {
        Number::Integer(integer) => return integer.checked_mul(sign.into()).map(Value::from),
        Number::Float(float) => *float,
        Number::Decimal(digits) | Number::Big { digits, radix: 10 } => digits.parse().ok()?,
        Number::Big { digits, radix } => digits.chars().try_fold(0.0, |size: f64, digit| {
            Some(size.mul_add((*radix).into(), digit.to_digit((*radix).into())?.into()))
        })?,
    };
    serde_json::Number::from_f64(size * f64::from(sign)).map(Value::Number)
}
