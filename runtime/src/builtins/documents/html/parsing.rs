//! A browser's parser, fed a little at a time so that it can be stopped.
//!
//! Invariant: the limits are checked after each piece. The parser searches the open elements for
//! most tags, and opens each unclosed `<b>` again in every paragraph, so unchecked its work would
//! grow by the square of the page.

use std::cell::Cell;
use std::iter;

use html5ever::TokenizerResult;
use html5ever::tokenizer::{
    BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{ElementRef, Html, HtmlTreeSink};

use crate::builtins::documents::attributes::AttributeCount;

/// Browsers flatten what lies deeper.
const MAX_DEPTH: usize = 512;

/// An open element can be in two of the parser's lists, and it holds a few others.
const MAX_HELD: usize = 2 * MAX_DEPTH + 8;

/// The nodes and attributes that a page may have, beyond one for each of its bytes.
const SPARE_PARTS: usize = 100_000;

const PIECE_BYTES: usize = 256;

type Handle = <HtmlTreeSink as TreeSink>::Handle;

pub(super) fn parse(html: &str) -> Result<Html, String> {
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    // The tokenizer would look for a byte order mark in every piece.
    let options = TokenizerOpts { discard_bom: false, ..TokenizerOpts::default() };
    let tokenizer = Tokenizer::new(Builder::new(), options);
    let (builder, input) = (&tokenizer.sink, BufferQueue::default());
    let (mut attributes, mut size) = (AttributeCount::default(), Size::default());
    for piece in pieces(html) {
        attributes.read(piece)?;
        input.push_back(piece.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        if builder.has_advanced.take() {
            // Any tag that is open now began in this piece. So `a<b` in a script is soon forgotten.
            attributes = AttributeCount::default();
            attributes.read(piece)?;
        }
        if builder.held() > MAX_HELD {
            return Err(too_deep());
        }
        if size.measure(&builder.tree.sink.0.borrow()) > html.len() + SPARE_PARTS {
            return Err("unclosed tags make the page too many elements for its size".to_owned());
        }
    }
    tokenizer.end();
    let page = tokenizer.sink.tree.sink.finish();
    if is_too_deep(page.root_element()) { Err(too_deep()) } else { Ok(page) }
}

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

fn is_too_deep(root: ElementRef) -> bool {
    let mut level = vec![*root];
    for _ in 0..MAX_DEPTH {
        let children = level.iter().flat_map(|node| node.children());
        level = children.filter(|it| it.has_children() || it.value().is_element()).collect();
    }
    !level.is_empty()
}

fn too_deep() -> String {
    format!("elements are nested over {MAX_DEPTH} levels deep")
}

/// A running count of a growing page.
#[derive(Default)]
struct Size {
    nodes: usize,
    attributes: usize,
}

impl Size {
    fn measure(&mut self, page: &Html) -> usize {
        let nodes = page.tree.values().len();
        let added = page.tree.values().rev().take(nodes - self.nodes);
        self.attributes += added.filter_map(|it| Some(it.as_element()?.attrs.len())).sum::<usize>();
        self.nodes = nodes;
        self.nodes + self.attributes
    }
}

/// The tree builder, with a note of whether it has been given anything.
struct Builder {
    tree: TreeBuilder<Handle, HtmlTreeSink>,
    has_advanced: Cell<bool>,
}

impl Builder {
    fn new() -> Self {
        let page = HtmlTreeSink::new(Html::new_document());
        Self {
            tree: TreeBuilder::new(page, TreeBuilderOpts::default()),
            has_advanced: false.into(),
        }
    }

    /// How many elements it is keeping track of.
    fn held(&self) -> usize {
        let count = HandleCount::default();
        self.tree.trace_handles(&count);
        count.0.get()
    }
}

impl TokenSink for Builder {
    type Handle = Handle;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<Handle> {
        if !matches!(token, Token::ParseError(_)) {
            self.has_advanced.set(true);
        }
        self.tree.process_token(token, line)
    }

    fn end(&self) {
        self.tree.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.tree.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

#[derive(Default)]
struct HandleCount(Cell<usize>);

impl Tracer for HandleCount {
    type Handle = Handle;

    fn trace_handle(&self, _: &Handle) {
        self.0.update(|count| count + 1);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SCRAPS: &str = "<p>|</p>|<b>|</b>|<table>|<td>|<svg>|<![CDATA[x]]>|<script>|</script>|<pre>|\
        <!-- c -->|<a href='a&amp;b'>|<meta charset=utf-8>|&eacute;|&not|\r\n|ñ|<|words and spaces ";

    proptest! {
        #[test]
        fn a_page_in_pieces_is_the_page_read_whole(
            scraps in prop::collection::vec(prop::sample::select(Vec::from_iter(SCRAPS.split('|'))), 0..150)
        ) {
            let html = scraps.concat();
            prop_assert_eq!(parse(&html).unwrap().html(), Html::parse_document(&html).html());
        }
    }
}
