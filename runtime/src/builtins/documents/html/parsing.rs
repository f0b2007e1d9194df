//! A browser's parser, which can be stopped.
//!
//! Invariant: the limits are checked after each token. The parser searches the open elements for
//! most tags, and opens each unclosed `<b>` again in every paragraph, so unchecked its work would
//! grow by the square of the page.

use std::cell::Cell;

use html5ever::tree_builder::{Tracer, TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::{ElementRef, Html, HtmlTreeSink};

use super::tokens;

/// Browsers flatten what lies deeper.
const MAX_DEPTH: usize = 512;

/// An open element can be in two of the parser's lists, and it holds a few others.
const MAX_HELD: usize = 2 * MAX_DEPTH + 8;

/// The nodes and attributes that a page may have, beyond one for each of its bytes.
const SPARE_PARTS: usize = 100_000;

type Handle = <HtmlTreeSink as TreeSink>::Handle;
type Tree = TreeBuilder<Handle, HtmlTreeSink>;

pub(super) fn parse(html: &str) -> Result<Html, String> {
    let html = html.strip_prefix('\u{feff}').unwrap_or(html);
    let tree = Tree::new(HtmlTreeSink::new(Html::new_document()), TreeBuilderOpts::default());
    let mut size = Size::default();
    tokens::feed(html, &tree, || {
        if held_by(&tree) > MAX_HELD {
            return Err(too_deep());
        }
        if size.measure(&tree.sink.0.borrow()) > html.len() + SPARE_PARTS {
            return Err("unclosed tags make the page too many elements for its size".to_owned());
        }
        Ok(())
    })?;
    let page = tree.sink.finish();
    if is_too_deep(page.root_element()) { Err(too_deep()) } else { Ok(page) }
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

/// How many elements the tree builder is keeping track of.
fn held_by(tree: &Tree) -> usize {
    let count = HandleCount::default();
    tree.trace_handles(&count);
    count.0.get()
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
        <!-- c -->|<a href='a&amp;b'>|<meta charset=utf-8>|&eacute;|&not|\r\n|ñ|<|\0|\
        <i x=1 y X=2/>|</i z=3>|<title>|</title>|<style>|</style>|<!DOCTYPE html>|words and spaces ";

    #[test]
    fn text_that_reopens_a_link_makes_the_cdata_after_it_a_comment() {
        let page = |between| format!("<svg><title><p><a></p>{between}<![CDATA[x]]>");
        assert!(parse(&page("words")).unwrap().html().contains("<!--[CDATA[x]]-->"));
        assert!(!parse(&page("")).unwrap().html().contains("CDATA"));
    }

    proptest! {
        #[test]
        fn a_page_reads_as_it_does_with_html5evers_own_tokenizer(
            scraps in prop::collection::vec(prop::sample::select(Vec::from_iter(SCRAPS.split('|'))), 0..150)
        ) {
            let html = scraps.concat();
            prop_assert_eq!(parse(&html).unwrap().html(), Html::parse_document(&html).html());
        }
    }
}
