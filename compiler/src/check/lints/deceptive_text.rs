//! Text that shows a reviewer something other than what runs.

use memchr::memchr;
use synsema_bytecode::capability::{Anchors, Capability, Grant};
use synsema_bytecode::escape::is_deceptive;
use synsema_grammar::ast::{ExprKind, Require, Span, Tree};
use synsema_grammar::{Lexeme, lexemes, line_ends};

use super::Finding;
use crate::Safety;

rule! {
    /// Text that can look different from what it is, in code, comments and strings alike.
    ///
    /// That is a character that is invisible, reverses the direction of text or controls a
    /// terminal; code after 100 or more blanks, which is off the screen; and a granted host that is
    /// not ASCII, whose letters may only resemble the expected ones. Accents, and the joiners inside
    /// emoji and other scripts, are fine. Where a text needs such a character, write its escape.
    ///
    /// A lone CR is reported where it ends a comment in a file whose other lines end with LF. A
    /// viewer that breaks lines only at LF shows the code after it as part of the comment.
    ///
    /// Here the first letter of the host is Cyrillic:
    ///
    /// ```synsema,wrong
    /// require net("аpi.shop.example")
    /// print(http_get("https://аpi.shop.example/loaves").status)
    /// ```
    ///
    /// ```synsema,right
    /// require net("api.shop.example")
    /// print(http_get("https://api.shop.example/loaves").status)
    /// ```
    DECEPTIVE_TEXT = "deceptive-text", program: Warning, tool: Error
}

/// This many blanks in a row push what follows out of sight.
const OFF_SCREEN_BLANKS: usize = 100;

/// For each line, its first deceptive character and its first code that is off the screen.
pub(super) fn in_text(text: &str) -> Vec<Finding> {
    // Such a file is not text at all, which is an error of its own.
    if memchr(0, text.as_bytes()).is_some() {
        return Vec::new();
    }
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let is_plain = is_printable_ascii(body);
    let mut found = Vec::new();
    let mut start = text.len() - body.len();
    for whole in line_ends::split_inclusive(body) {
        let line = whole.trim_end_matches(line_ends::CHARACTERS);
        if !is_plain {
            found.extend(hidden_character(line, start));
        }
        found.extend(off_screen(line, start));
        start += whole.len();
    }
    found.extend(false_comments(text));
    found
}

fn is_printable_ascii(text: &str) -> bool {
    let is_printable = |byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r');
    // With no early exit, the optimiser tests many bytes at once.
    text.bytes().fold(true, |so_far, byte| so_far & is_printable(byte))
}

/// The comments that seem to run on over code, in a viewer that breaks lines only at LF.
fn false_comments(text: &str) -> Vec<Finding> {
    // With no LF between its lines, such a viewer shows the file as one line, which fools nobody.
    if memchr(b'\r', text.as_bytes()).is_none() || !text.trim_end().contains('\n') {
        return Vec::new();
    }
    let mut found = Vec::new();
    for (comment, _) in lexemes(text).into_iter().filter(|&(_, it)| it == Lexeme::Comment) {
        let end = comment.end as usize;
        let rest = text.get(end..).unwrap_or_default();
        let next = rest.trim_start_matches(['\r', ' ', '\t']);
        if rest.starts_with('\r') && !next.is_empty() && !next.starts_with('\n') {
            let message = "a lone CR ends this comment, and some viewers do not show that";
            let finding = Finding::new(&DECEPTIVE_TEXT, span(end, 1), message);
            found.push(finding.help("save the file with one kind of line end"));
        }
    }
    found
}

fn hidden_character(line: &str, start: usize) -> Option<Finding> {
    let mut previous = ' ';
    let (offset, character) = line.char_indices().find(|&(_, character)| {
        // No script joins anything to an ASCII character.
        let joins_nothing = matches!(character, '\u{200c}' | '\u{200d}') && previous.is_ascii();
        previous = character;
        joins_nothing || is_deceptive(character)
    })?;
    let code = u32::from(character);
    let message = format!("the character U+{code:04X} can hide or disguise the text around it");
    let finding =
        Finding::new(&DECEPTIVE_TEXT, span(start + offset, character.len_utf8()), message);
    Some(finding.help("remove it; in a text that needs it, write it as an escape"))
}

fn off_screen(line: &str, start: usize) -> Option<Finding> {
    if line.len() <= OFF_SCREEN_BLANKS {
        return None;
    }
    let mut blanks = 0;
    let (offset, _) = line.char_indices().find(|&(_, character)| {
        let is_far = blanks >= OFF_SCREEN_BLANKS && !character.is_whitespace();
        blanks = if character.is_whitespace() { blanks + 1 } else { 0 };
        is_far
    })?;
    let rest = line.get(offset..)?.trim_end();
    // Dashes inside a text or a hole start no comment that lasts to the end of the line.
    if rest.starts_with("--") && !rest.contains(['"', '\'', '`', '{', '}']) {
        return None;
    }
    let message = "this code is pushed off the screen by the blanks before it";
    let finding = Finding::new(&DECEPTIVE_TEXT, span(start + offset, rest.len()), message);
    Some(finding.help("remove the blanks"))
}

/// The hosts of a `require` that are not written in ASCII.
pub(super) fn in_hosts<'a>(tree: &'a Tree, require: &'a Require) -> impl Iterator<Item = Finding> {
    let is_net = Capability::named(&require.capability.text) == Some(Capability::Net);
    let hosts = require.scope.iter().filter(move |_| is_net).chain(&require.bound_to);
    hosts.filter_map(|&host| {
        let ExprKind::Text(written) = &tree[host].kind else { return None };
        let grant = Grant::new(Capability::Net, Some(written), &Anchors::default()).ok()?;
        let real = grant.scope()?;
        // Only the host counts, and a scope may be a URL with accents in its path.
        if written.is_ascii() || (real.is_ascii() && !real.contains("xn--")) {
            return None;
        }
        let message = format!("this host is not ASCII, and may pass for another: it is `{real}`");
        let finding = Finding::new(&DECEPTIVE_TEXT, tree[host].span, message)
            .help("retype it; if it is the host that you mean, write it in its `xn--` form");
        Some(if real.is_ascii() {
            finding.rewrite(Safety::Guess, &format!("{real:?}"))
        } else {
            finding
        })
    })
}

fn span(start: usize, length: usize) -> Span {
    Span { start: start as u32, end: (start + length) as u32 }
}
