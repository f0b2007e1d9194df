//! What is read from a statement's text: its placeholders, and the few kinds that are refused.
//!
//! Invariant: quotes and comments are found as the server's own scanner finds them. Whether a statement
//! writes is never decided here.

/// A program's statement, ready for the server.
#[derive(Debug)]
pub(super) struct Sql {
    /// With `$1`, `$2`… for its placeholders.
    pub(super) text: String,
    pub(super) parameter_count: usize,
    /// It has `FOR UPDATE` or the like.
    pub(super) locks_rows: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// White space or a comment.
    Gap,
    Word,
    /// `?` or `?N`.
    QuestionMark,
    /// `$N`.
    Numbered,
    Other,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: Kind,
    text: &'a str,
}

const TRANSACTION_WORDS: &[&str] =
    &["ABORT", "BEGIN", "COMMIT", "END", "RELEASE", "ROLLBACK", "SAVEPOINT", "START"];

impl Sql {
    /// The error says why the text is refused.
    pub(super) fn read(written: &str) -> Result<Self, &'static str> {
        if written.contains('\0') {
            return Err("the SQL text holds a NUL character");
        }
        let tokens = tokens(written);
        // The server drops empty statements, so `; COMMIT` is a `COMMIT`.
        let significant = tokens.iter().filter(|token| token.kind != Kind::Gap);
        let significant =
            Vec::from_iter(significant.copied().skip_while(|token| token.text == ";"));
        refuse_unsupported(&significant)?;

        let locks_rows = has_pair(&significant, "FOR", &["UPDATE", "SHARE", "NO", "KEY"]);
        let numbered = tokens.iter().filter(|token| token.kind == Kind::Numbered);
        let (text, parameter_count) = match numbered.filter_map(Token::number).max() {
            Some(highest) => (written.to_owned(), highest),
            None => number_placeholders(&tokens),
        };
        Ok(Self { text, parameter_count, locks_rows })
    }
}

fn refuse_unsupported(tokens: &[Token]) -> Result<(), &'static str> {
    let Some(first) = tokens.first() else { return Err("expected one SQL statement, got none") };
    let start = tokens.get(..2).unwrap_or_default();
    // The gate counts the levels of a transaction, so a program's SQL must not change them.
    if first.is_among(TRANSACTION_WORDS) || has_pair(start, "PREPARE", &["TRANSACTION"]) {
        return Err("a transaction cannot be started or ended in SQL; use sql_transaction");
    }
    if first.is_among(&["COPY"]) {
        return Err("COPY is not supported; use sql or sql_batch");
    }
    // The body of a rule or a function may hold semicolons, and the server refuses a second statement too.
    let may_hold_others =
        has_pair(tokens, "BEGIN", &["ATOMIC"]) || has_pair(start, "CREATE", &["RULE", "OR"]);
    let mut after_end = tokens.iter().skip_while(|token| token.text != ";");
    if !may_hold_others && after_end.any(|token| token.text != ";") {
        return Err("only one SQL statement can be run in a call");
    }
    Ok(())
}

fn has_pair(tokens: &[Token], first: &str, seconds: &[&str]) -> bool {
    tokens.array_windows().any(|[one, next]| one.is_among(&[first]) && next.is_among(seconds))
}

/// As in SQLite, a bare `?` takes the number after the highest so far, which is also given.
fn number_placeholders(tokens: &[Token]) -> (String, usize) {
    let mut text = String::new();
    let mut highest: usize = 0;
    let mut tokens = tokens.iter().peekable();
    while let Some(token) = tokens.next() {
        if token.kind != Kind::QuestionMark {
            text.push_str(token.text);
            continue;
        }
        let number = token.number().unwrap_or(highest.saturating_add(1));
        highest = highest.max(number);
        // Unlike `?`, the new placeholder would join a word on either side.
        if text.ends_with(continues_word) {
            text.push(' ');
        }
        text.push_str(&format!("${number}"));
        if tokens.peek().is_some_and(|next| next.kind == Kind::Word) {
            text.push(' ');
        }
    }
    (text, highest)
}

impl Token<'_> {
    fn is_among(&self, words: &[&str]) -> bool {
        self.kind == Kind::Word && words.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    /// That of a placeholder which has one.
    fn number(&self) -> Option<usize> {
        let digits = self.text.get(1..).filter(|digits| !digits.is_empty())?;
        Some(digits.parse().unwrap_or(usize::MAX))
    }
}

fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some((kind, rest)) = skip_token(text) {
        let (token, _) = text.split_at(text.len() - rest.len());
        tokens.push(Token { kind, text: token });
        text = rest;
    }
    tokens
}

/// The kind of a text's first token, and what follows that. One that is never closed takes all the rest.
fn skip_token(text: &str) -> Option<(Kind, &str)> {
    let mut characters = text.chars();
    let first = characters.next()?;
    let rest = characters.as_str();
    let after_digits = || rest.trim_start_matches(|it: char| it.is_ascii_digit());
    Some(match (first, characters.next()) {
        ('-', Some('-')) => (Kind::Gap, rest.trim_start_matches(|it| it != '\n' && it != '\r')),
        ('/', Some('*')) => (Kind::Gap, skip_comment(characters.as_str())),
        ('e' | 'E', Some('\'')) => (Kind::Other, skip_escaped_string(characters.as_str())),
        // A doubled quote reads as two tokens in a row, which comes to the same.
        ('\'' | '"', _) => (Kind::Other, rest.split_once(first).map_or("", |(_, after)| after)),
        ('?', _) => (Kind::QuestionMark, after_digits()),
        ('$', Some('0'..='9')) => (Kind::Numbered, after_digits()),
        ('$', _) => (Kind::Other, skip_dollar_quote(rest)),
        (' ' | '\t'..='\r', _) => (Kind::Gap, rest),
        _ if starts_word(first) => (Kind::Word, rest.trim_start_matches(continues_word)),
        _ => (Kind::Other, rest),
    })
}

fn starts_word(character: char) -> bool {
    character.is_ascii_alphabetic() || character == '_' || !character.is_ascii()
}

fn continues_word(character: char) -> bool {
    starts_word(character) || character.is_ascii_digit() || character == '$'
}

/// Block comments nest.
fn skip_comment(inside: &str) -> &str {
    let mut characters = inside.chars();
    let mut depth = 1_usize;
    while depth > 0
        && let Some(character) = characters.next()
    {
        if character == '/' && characters.as_str().starts_with('*') {
            depth += 1;
            characters.next();
        } else if character == '*' && characters.as_str().starts_with('/') {
            depth -= 1;
            characters.next();
        }
    }
    characters.as_str()
}

fn skip_escaped_string(inside: &str) -> &str {
    let mut characters = inside.chars();
    while let Some(character) = characters.next() {
        let is_doubled_quote = character == '\'' && characters.as_str().starts_with('\'');
        if character == '\\' || is_doubled_quote {
            characters.next();
        } else if character == '\'' {
            break;
        }
    }
    characters.as_str()
}

/// Skips what follows a `$`, if that opens `$tag$…$tag$`.
fn skip_dollar_quote(after_dollar: &str) -> &str {
    let Some((tag, inside)) = after_dollar.split_once('$') else { return after_dollar };
    if !tag.chars().all(continues_word) {
        return after_dollar;
    }
    inside.split_once(&format!("${tag}$")).map_or("", |(_, after)| after)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn question_marks_are_numbered_outside_quotes_and_comments() {
        for (written, sent, count) in [
            ("SELECT ?, ?::int", "SELECT $1, $2::int", 2),
            ("SELECT ?2, ?1, ?", "SELECT $2, $1, $3", 3),
            ("SELECT 1 LIMIT?OFFSET?", "SELECT 1 LIMIT $1 OFFSET $2", 2),
            (r#"SELECT 'it''s ?', "a""?", ?"#, r#"SELECT 'it''s ?', "a""?", $1"#, 1),
            (r"SELECT E'\'?''\'?', '\', ?", r"SELECT E'\'?''\'?', '\', $1", 1),
            ("SELECT -- ? $1\r? /* ? /* ? */ ? */", "SELECT -- ? $1\r$1 /* ? /* ? */ ? */", 1),
            ("SELECT $$?$$, $a$ $$ $1 ? $a$, a$1, ?", "SELECT $$?$$, $a$ $$ $1 ? $a$, a$1, $1", 1),
            ("SELECT data ? 'a', data ?| $2, $1", "SELECT data ? 'a', data ?| $2, $1", 2),
        ] {
            let sql = Sql::read(written).unwrap();
            assert_eq!((&*sql.text, sql.parameter_count), (sent, count));
        }
    }

    #[test]
    fn transaction_statements_are_refused_however_they_are_dressed() {
        for text in
            ["commit", "; /* /**/ */ END;", "--\rAbort", "\x0cBEGIN", "PREPARE/**/TRANSACTION 'a'"]
        {
            assert!(Sql::read(text).unwrap_err().contains("sql_transaction"), "{text}");
        }
        for text in
            ["SELECT 'COMMIT'", "DO $$ BEGIN END; $$", "PREPARE a AS SELECT 1", "-- END\nTABLE a"]
        {
            assert!(Sql::read(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_call_has_exactly_one_statement() {
        assert!(Sql::read("SELECT 1; SELECT 2").unwrap_err().contains("only one"));
        assert!(Sql::read(" ; -- nothing").unwrap_err().contains("got none"));
        assert!(Sql::read("SELECT ';'; -- done\n;").is_ok());
        assert!(Sql::read("CREATE PROCEDURE p() BEGIN ATOMIC SELECT 1; END").is_ok());
    }

    proptest! {
        #[test]
        fn tokens_make_up_the_whole_text(text in r#"([?$1aeñ'"\\; \n-]|/\*|\*/){0,24}"#) {
            prop_assert_eq!(String::from_iter(tokens(&text).iter().map(|token| token.text)), text);
        }
    }
}
