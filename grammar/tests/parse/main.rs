//! The parser from outside: text goes in, a tree and its errors come out.

mod any_input;
mod formatting;
mod limits;
mod literals;
mod messages;
mod recovery;
mod trees;

use synsema_grammar::ast::Tree;
use synsema_grammar::parse;

/// The tree of a source that has no errors.
#[track_caller]
fn tree(source: &str) -> Tree {
    let parsed = parse(source);
    assert_eq!(parsed.errors, [], "in {source:.200}");
    parsed.tree
}
