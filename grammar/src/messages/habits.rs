//! Recognises the habits of other languages, and says what Synsema has instead.
//!
//! Invariant: these look only at a line that has already failed, so the words stay free as names.

use super::{COMMENT, Failure};
use crate::SyntaxError;
use crate::tokens::{Kind, Token};

const LAMBDA: &str = "write a lambda as `(x) => x + 1`";

pub(super) fn explain(failure: &Failure) -> Option<SyntaxError> {
    foreign_statement(failure).or_else(|| foreign_expression(failure))
}

fn foreign_statement(failure: &Failure) -> Option<SyntaxError> {
    let first = failure.before.first().copied().unwrap_or(failure.found);
    let word = failure.text(first);
    // `class = 1` is about the `=`.
    if failure.before.len() == 1 && failure.found.kind == Kind::Assign {
        return None;
    }
    let help = match word {
        "return" => "write `give value`",
        "def" | "function" | "fn" | "func" => "write `task name(parameters)`",
        "if" => "write `when condition`",
        "elif" | "elsif" => "write `otherwise when condition`",
        "else" => "write `otherwise`, or `otherwise when condition`",
        "for" | "foreach" => "write `each item in items`",
        "import" => "write `use \"./module.syn\" as module`",
        "class" | "struct" => "write `type Name`, with its fields below it",
        "except" | "catch" => "write `recover problem`",
        "finally" => "put these statements after the `recover` block",
        "throw" => "write `raise message`",
        "var" | "const" => "write `let name be value`",
        "break" => "write `stop` to leave a loop",
        "continue" => "put the rest of the loop's body under a `when`",
        "pass" => "write `nothing` for a block that does nothing",
        _ => return None,
    };
    Some(SyntaxError::new(first.span, format!("Synsema has no `{word}`")).help(help))
}

fn foreign_expression(failure: &Failure) -> Option<SyntaxError> {
    use Kind::*;
    let Failure { found, expected, before, .. } = *failure;
    let first = before.first().map(|first| first.kind);
    let previous = failure.previous();
    let previous_kind = previous.map_or(Newline, |previous| previous.kind);
    let previous_text = previous.map_or("", |previous| failure.text(previous));
    let after_operand = previous_kind.ends_operand();
    let (message, help) = match found.kind {
        Assign if previous_kind.is_hard_keyword() => return None,
        Assign | Colon if innermost_bracket(before) == Some(OpenLambda) => {
            ("a lambda's parameters take no types or defaults", "declare a `task` to have them")
        }
        Assign if expected.has("be") => ("`=` does not assign", "write `let name be value`"),
        Assign if first == Some(Set) && expected.has("to") => {
            ("`=` does not assign", "write `set name to value`")
        }
        Assign if matches!(previous_kind, Plus | Minus | Star | Slash | Percent) => {
            ("there is no compound assignment", "write `set total to total + 1`")
        }
        Assign if after_operand && first == Some(Name) && expected.has("NEWLINE") => (
            "`=` does not assign",
            "write `let name be value` for a new variable, or `set name to value` to change one",
        ),
        Assign if after_operand && expected.has("|>") => ("`=` does not compare", "write `==`"),
        Is if after_operand => ("`is` only starts a branch of a `match`", "compare with `==`"),
        SlashSlash if !after_operand => ("`//` divides; it starts no comment", COMMENT),
        Slash if first.is_none() => ("a statement cannot start with `/`", COMMENT),
        Arrow if previous_kind == Name => ("a lambda's parameters need parentheses", LAMBDA),
        Name | Colon if previous_text == "lambda" => ("Synsema has no `lambda`", LAMBDA),
        Name if after_operand && failure.text(found) == "if" => {
            ("Synsema has no `if`", "write `when condition then a otherwise b`")
        }
        For if innermost_bracket(before).is_some() => (
            "there are no comprehensions",
            "use `apply(items, (x) => …)` and `where(items, (x) => …)`",
        ),
        Text if previous_text == "f" => {
            ("there are no f-strings", "write a template, in backticks, with `{name}` holes")
        }
        Colon if innermost_bracket(before) == Some(OpenSquare) => {
            ("there is no slice notation", "write `slice(items, start, end)`")
        }
        Type if failure.next.is_some_and(|next| next.kind == OpenParen) => {
            ("`type` is a reserved word", "call `type_of`")
        }
        OpenParen if previous_kind == Type => ("`type` is a reserved word", "call `type_of`"),
        Newline if previous_kind == Raise => ("`raise` needs a message", "write `raise \"why\"`"),
        kind if kind.is_plain_starter() && previous_text == "print" => {
            ("a call needs parentheses", "write `print(value)`")
        }
        _ => return None,
    };
    Some(SyntaxError::new(found.span, message).help(help))
}

/// The kind of the last bracket that `tokens` leave open.
fn innermost_bracket(tokens: &[Token]) -> Option<Kind> {
    let mut closed = 0;
    tokens.iter().rev().map(|token| token.kind).find(|kind| {
        closed += isize::from(kind.is_closer()) - isize::from(kind.closer().is_some());
        closed < 0
    })
}
