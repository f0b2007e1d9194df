//! Ends each open form, such as a lambda or an inline `when`, with an `End` token.
//!
//! A form's last expression takes all it can, and a clause belongs to the innermost form that can
//! still take it. In the grammar both rules would be conflicts; `End` settles them beforehand.

use super::{Kind, Token, kind_at};

enum Open {
    Bracket,
    /// The clause words that the form can still take, in order.
    Form(&'static [Kind]),
}

/// Copies `tokens` to `output`, with an `End` after each form.
pub(super) fn insert_ends(tokens: &[Token], output: &mut Vec<Token>) {
    use Kind::*;
    let mut open = Vec::new();
    // The last token of a form that ends in something other than an expression.
    let mut complete_at = None;
    output.reserve(tokens.len());
    let mut index = 0;
    loop {
        // Brackets matter only inside a form, so all that lies between forms is copied as it is.
        if open.is_empty() {
            let rest = tokens.get(index..).unwrap_or_default();
            let plain = rest.split(|token| may_open_form(token.kind)).next().unwrap_or_default();
            output.extend_from_slice(plain);
            index += plain.len();
        }
        let Some(&token) = tokens.get(index) else { return };
        let previous = kind_at(tokens, index.wrapping_sub(1));
        let ahead = |count| kind_at(tokens, index + count);
        if matches!(open.last(), Some(Open::Form(_)))
            && ends_expression(token.kind, previous)
            && close_forms(&mut open, token.kind, output)
        {
            complete_at = match token.kind {
                Within if ahead(2) == Name => Some(index + 2),
                As | For | Within => Some(index + 1),
                _ => None,
            };
        }
        output.push(token);
        match token.kind {
            Newline | Indent => open.clear(),
            Arrow => open.push(Open::Form(&[])),
            Sandbox if !matches!(ahead(1), Indent | Under) => open.push(Open::Form(&[])),
            When if !previous.ends_operand() => open.push(Open::Form(&[Then, Otherwise])),
            Show => open.push(Open::Form(&[As])),
            Ask => open.push(Open::Form(&[With, Within])),
            Approve => open.push(Open::Form(&[Within])),
            Reason => open.push(Open::Form(&[With])),
            Decide => open.push(Open::Form(&[Given])),
            Analyze => open.push(Open::Form(&[For])),
            Generate => {
                open.push(Open::Form(&[Given, With]));
                complete_at = (!matches!(ahead(2), Given | With)).then_some(index + 1);
            }
            kind if kind.closer().is_some() => open.push(Open::Bracket),
            kind if kind.is_closer() => drop(open.pop()),
            _ => {}
        }
        if complete_at == Some(index) && open.pop().is_some() {
            output.push(Token::after(output, End));
        }
        index += 1;
    }
}

fn may_open_form(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Arrow | Sandbox | When | Show | Ask | Approve)
        || matches!(kind, Reason | Decide | Analyze | Generate)
}

fn ends_expression(kind: Kind, previous: Kind) -> bool {
    use Kind::*;
    match kind {
        Comma | Colon | Newline | Indent | To | Then | Otherwise | With | As => true,
        For | Given | Within | Timeout | Per | From | Cache | Key | At | Requires | Across => true,
        Between => previous != Decide,
        When => previous.ends_operand(),
        _ => kind.is_closer(),
    }
}

/// Closes forms, down to the nearest bracket, until one takes `word`. Tells whether one did.
fn close_forms(open: &mut Vec<Open>, word: Kind, output: &mut Vec<Token>) -> bool {
    use Kind::*;
    while let Some(Open::Form(clauses)) = open.last_mut() {
        if let Some(taken) = clauses.iter().position(|&clause| clause == word) {
            *clauses = clauses.get(taken + 1..).unwrap_or_default();
            return true;
        }
        // A `when` without `then` heads a block. A `reason` or `decide` without a subject may only
        // end a line; elsewhere the missing `End` makes the parser ask for the subject.
        let heads_block = clauses.first() == Some(&Then);
        let lacks_subject = !matches!(word, Newline | Indent)
            && output
                .last()
                .is_some_and(|last| matches!(last.kind, Reason | About | Decide | Between));
        if !heads_block && !lacks_subject {
            output.push(Token::after(output, End));
        }
        open.pop();
    }
    false
}
