//! CSS selectors, matched within a budget.
//!
//! Invariant: each move from one element to another is counted. `a ~ b` looks at every pair of
//! siblings, and each nested `:is(a b)` multiplies the work by the depth of the page.

use std::cell::Cell;

use html5ever::Namespace;
use scraper::error::SelectorErrorKind;
use scraper::selector::{CssLocalName, CssString, NonTSPseudoClass, Parser, PseudoElement, Simple};
use scraper::{ElementRef, Html};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::matching::{
    ElementSelectorFlags, MatchingContext, MatchingForInvalidation, MatchingMode,
    NeedsSelectorFlags, QuirksMode, SelectorCaches, matches_selector_list,
};
use selectors::parser::ParseRelative;
use selectors::{Element, OpaqueElement, SelectorList};

/// The matcher recurses once for each part of a selector.
const MAX_SELECTOR_BYTES: usize = 2048;

const SPARE_MOVES: usize = 5_000_000;
const MOVES_PER_NODE: usize = 200;

pub(super) fn parse(selector: &str) -> Result<SelectorList<Simple>, String> {
    if selector.len() > MAX_SELECTOR_BYTES {
        return Err(format!("the selector is over {MAX_SELECTOR_BYTES} bytes long"));
    }
    let mut tokens = cssparser::Parser::new(selector);
    SelectorList::parse(&Parser, &mut tokens, ParseRelative::No).map_err(|fault| {
        match SelectorErrorKind::from(fault) {
            SelectorErrorKind::TooManyNestedBlocks => "the selector is nested too deep".to_owned(),
            _ => format!("invalid or unsupported selector: '{selector}'"),
        }
    })
}

/// The elements that match, in document order.
pub(super) fn find<'a>(
    page: &'a Html,
    selector: &SelectorList<Simple>,
) -> Result<Vec<ElementRef<'a>>, String> {
    let budget = SPARE_MOVES + MOVES_PER_NODE * page.tree.values().len();
    let moves_left = &Cell::new(budget);
    let mut caches = SelectorCaches::default();
    let mut context = MatchingContext::new(
        MatchingMode::Normal,
        None,
        &mut caches,
        QuirksMode::NoQuirks,
        NeedsSelectorFlags::No,
        MatchingForInvalidation::No,
    );
    let mut found = Vec::new();
    for element in page.root_element().descendent_elements() {
        if matches_selector_list(selector, &Counted { element, moves_left }, &mut context) {
            found.push(element);
        }
        if moves_left.get() == 0 {
            return Err(format!("the selector takes over {budget} steps on this page"));
        }
    }
    Ok(found)
}

/// An element that has no relatives once the budget is spent, which ends any search.
#[derive(Clone, Debug)]
struct Counted<'a> {
    element: ElementRef<'a>,
    moves_left: &'a Cell<usize>,
}

impl<'a> Counted<'a> {
    /// The first element along a line of nodes. Each node that is passed counts.
    fn first(&self, nodes: impl Iterator<Item = Option<ElementRef<'a>>>) -> Option<Self> {
        for node in nodes {
            self.moves_left.set(self.moves_left.get().checked_sub(1)?);
            if let Some(element) = node {
                return Some(Self { element, ..*self });
            }
        }
        None
    }
}

/// Hands methods on to the element itself.
macro_rules! delegate {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $result:ty;)+) => {$(
        fn $name(&self, $($argument: $kind),*) -> $result {
            Element::$name(&self.element, $($argument),*)
        }
    )+};
}

impl Element for Counted<'_> {
    type Impl = Simple;

    fn parent_element(&self) -> Option<Self> {
        self.first(self.element.ancestors().take(1).map(ElementRef::wrap))
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.first(self.element.prev_siblings().map(ElementRef::wrap))
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.first(self.element.next_siblings().map(ElementRef::wrap))
    }

    fn first_element_child(&self) -> Option<Self> {
        self.first(self.element.children().map(ElementRef::wrap))
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_same_type(&self, other: &Self) -> bool {
        self.element.is_same_type(&other.element)
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    delegate! {
        opaque() -> OpaqueElement;
        parent_node_is_shadow_root() -> bool;
        is_pseudo_element() -> bool;
        is_html_element_in_html_document() -> bool;
        is_html_slot_element() -> bool;
        is_link() -> bool;
        is_empty() -> bool;
        is_root() -> bool;
        is_part(name: &CssLocalName) -> bool;
        imported_part(name: &CssLocalName) -> Option<CssLocalName>;
        has_local_name(name: &CssLocalName) -> bool;
        has_namespace(namespace: &Namespace) -> bool;
        has_id(id: &CssLocalName, case: CaseSensitivity) -> bool;
        has_class(name: &CssLocalName, case: CaseSensitivity) -> bool;
        has_custom_state(name: &CssLocalName) -> bool;
        attr_matches(
            namespace: &NamespaceConstraint<&Namespace>,
            name: &CssLocalName,
            test: &AttrSelectorOperation<&CssString>
        ) -> bool;
        match_non_ts_pseudo_class(class: &NonTSPseudoClass, at: &mut MatchingContext<Simple>) -> bool;
        match_pseudo_element(element: &PseudoElement, at: &mut MatchingContext<Simple>) -> bool;
        add_element_unique_hashes(filter: &mut BloomFilter) -> bool;
    }
}
