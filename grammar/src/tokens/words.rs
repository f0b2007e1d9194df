//! The soft keywords, by the place where each can be a keyword.

use super::Kind::{self, *};

pub(super) type Words = &'static [(&'static str, Kind)];

#[rustfmt::skip]
pub(super) const STATEMENT_START: Words = &[
    ("raise", Raise), ("log", Log), ("checkpoint", Checkpoint), ("trace", Trace),
    ("measure", Trace), ("agent", Agent), ("spawn", Spawn), ("share", Share), ("observe", Observe),
    ("signal", Signal), ("use", Use), ("test", Test), ("export", Export), ("enum", Enum),
    ("serve", Serve), ("expect", Expect), ("proxy", Proxy), ("stream", Stream), ("socket", Socket),
    ("private", Private), ("timeout", Timeout), ("rate_limit", RateLimit), ("send", Send),
    // Alone on a line these would read a variable, where their author meant a jump or a branch.
    ("else", ForeignWord), ("pass", ForeignWord), ("break", ForeignWord), ("continue", ForeignWord),
];

#[rustfmt::skip]
pub(super) const OPERAND_START: Words = &[
    ("ask", Ask), ("approve", Approve), ("confirm", Approve), ("show", Show), ("judge", Judge),
];

#[rustfmt::skip]
pub(super) const AFTER_OPERAND: Words = &[
    ("for", For), ("given", Given), ("within", Within), ("timeout", Timeout), ("per", Per),
    ("from", From), ("cache", Cache), ("fallback", Cache), ("key", Key), ("at", At),
    ("requires", Requires), ("between", Between), ("across", Across),
];

#[rustfmt::skip]
pub(super) const CLAUSE_START: Words = &[
    ("route", Route), ("host", Host), ("describe", Describe), ("errors", Errors), ("auth", Auth),
    ("max_body", Setting), ("max_streams", Setting), ("cors", Setting), ("bind", Setting),
    ("timeout", Timeout), ("rate_limit", RateLimit), ("private", Private), ("docs", Switch),
    ("redirect", Switch), ("trust", Trust), ("tls", Tls), ("domain", Domain), ("mount", Mount),
    ("static", Static), ("about", Description), ("api", Description), ("version", Description),
];

pub(super) const QUESTION: Words = &[("whether", Whether), ("choose", Choose), ("rate", Rate)];

/// The words that are keywords directly after the keyword `first`.
pub(crate) fn second_words(first: &str) -> Words {
    match first {
        "export" => &[("enum", Enum), ("routes", Routes)],
        "serve" => &[("on", Flag)],
        "expect" => &[("body", Flag)],
        "timeout" => &[("none", Flag)],
        "rate_limit" => &[("none", Flag), ("unlimited", Flag)],
        "requires" => &[("auth", Flag)],
        "docs" => &[("off", Flag)],
        "redirect" => &[("https", Flag)],
        "trust" => &[("proxy", Flag)],
        "tls" => &[("auto", Auto), ("cert", Cert), ("dns", Dns)],
        "domain" => &[("ask", Flag)],
        "sandbox" => &[("under", Under)],
        "reason" => &[("about", About)],
        "decide" => &[("between", Between), ("given", Given)],
        _ => &[],
    }
}

pub(super) fn find(words: Words, word: &str) -> Option<Kind> {
    words.iter().find(|(spelling, _)| *spelling == word).map(|&(_, kind)| kind)
}

/// `word`, which opens a construct, as a text that outlives the source.
pub(crate) fn spelling(word: &str) -> &'static str {
    let soft = [STATEMENT_START, OPERAND_START, CLAUSE_START].into_iter().flatten();
    soft.map(|&(spelling, _)| spelling)
        .chain(["routes", "wait_for", "reason", "decide", "analyze", "generate"])
        .find(|spelling| *spelling == word)
        .unwrap_or_default()
}
