//! The edges of number and text literals.

use synsema_grammar::ast::{ExprKind, Number, StmtKind, TemplatePart};
use synsema_grammar::parse;

use crate::tree;

fn value(source: &str) -> Option<ExprKind> {
    let tree = tree(source);
    match tree[*tree.body.first()?].kind {
        StmtKind::Expr(id) => Some(tree[id].kind.clone()),
        _ => None,
    }
}

#[test]
fn a_number_has_the_kind_of_its_spelling() {
    let big = |digits: &str, radix| Number::Big { digits: digits.into(), radix };
    for (source, number) in [
        ("9223372036854775807", Number::Integer(i64::MAX)),
        ("9_223372036854775808", big("9223372036854775808", 10)),
        ("0x8000_0000_0000_0000", big("8000000000000000", 16)),
        ("0x1d", Number::Integer(29)),
        ("0X_1e3", Number::Integer(0x1e3)),
        ("1_0.2_5E-0_1", Number::Float(1.025)),
        ("2e+3d", Number::Decimal("2e+3".into())),
    ] {
        assert_eq!(value(source), Some(ExprKind::Number(number)), "{source}");
    }
}

#[test]
fn a_misplaced_underscore_or_digit_is_not_a_number() {
    for source in ["1_.5", "1e3_", "1_e3", "1_d", "0x", "0x__1", "0x1_", "0o8", "0b1d", "0xfg"] {
        assert!(parse(source).errors[0].message.ends_with("is not a number"), "{source}");
    }
}

#[test]
fn a_backslash_stays_unless_it_starts_an_escape() {
    let kept = r"\uD83C \uDF5E\uD83C \u+123 \u{} \u{110000} \u{0000041} \ñ \` \{";
    assert_eq!(value(&format!("'{kept}'")), Some(ExprKind::Text(kept.into())));
    assert_eq!(value(r"'\u{41}\u0000\\'"), Some(ExprKind::Text("A\0\\".into())));
}

#[test]
fn a_line_end_in_a_template_is_a_line_feed() {
    let parts = vec![TemplatePart::Text("a\n\n\r\\\n{".into())];
    assert_eq!(value("`a\r\n\r\\r\\\n\\{`"), Some(ExprKind::Template(parts)));
}

#[test]
fn dashes_are_a_comment_unless_they_look_like_arithmetic() {
    for source in
        ["--1", "a--why", "a --1", "[a --1)\n]", "f(--1)\n)", "f(a --1 (b)\n)", "`{a -- b}`"]
    {
        assert_eq!(tree(source).body.len(), usize::from(source != "--1"));
    }
    for source in ["a--(b)", "f(a --1)", "f(a.to --(1))"] {
        let errors = parse(source).errors;
        assert!(matches!(&errors[..], [it] if it.message.contains("like arithmetic")), "{source}");
    }
}
