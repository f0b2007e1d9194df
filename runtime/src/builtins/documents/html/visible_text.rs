//! The text that a page shows.
//!
//! Invariant: no line is empty, and white space is single spaces between words.

use scraper::ElementRef;

pub(super) fn of(root: ElementRef) -> String {
    let mut lines = Lines::default();
    lines.add_element(root, false);
    lines.text
}

#[derive(Default)]
struct Lines {
    text: String,
    /// What goes before the next character that shows.
    gap: Gap,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
}

impl Lines {
    /// The parser has bounded the depth of this recursion.
    fn add_element(&mut self, element: ElementRef, keeps_lines: bool) {
        let name = element.value().name();
        if is_unseen(name) || element.attr("hidden").is_some() {
            return;
        }
        let keeps_lines = keeps_lines || name == "pre";
        self.widen(gap_around(name));
        for child in element.children() {
            if let Some(text) = child.value().as_text() {
                self.add_text(text, keeps_lines);
            } else if let Some(inner) = ElementRef::wrap(child) {
                self.add_element(inner, keeps_lines);
            }
        }
        self.widen(gap_around(name));
    }

    fn add_text(&mut self, text: &str, keeps_lines: bool) {
        for character in text.chars() {
            if character.is_whitespace() {
                self.widen(if keeps_lines && character == '\n' { Gap::Line } else { Gap::Space });
                continue;
            }
            match std::mem::take(&mut self.gap) {
                Gap::Space if !self.text.is_empty() => self.text.push(' '),
                Gap::Line if !self.text.is_empty() => self.text.push('\n'),
                _ => {}
            }
            self.text.push(character);
        }
    }

    fn widen(&mut self, gap: Gap) {
        self.gap = self.gap.max(gap);
    }
}

fn is_unseen(name: &str) -> bool {
    matches!(
        name,
        "iframe" | "noembed" | "noframes" | "noscript" | "script" | "style" | "template" | "title"
    )
}

fn gap_around(name: &str) -> Gap {
    match name {
        "address" | "article" | "aside" | "blockquote" | "br" | "caption" | "center" | "dd"
        | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
        | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup"
        | "hr" | "legend" | "li" | "main" | "menu" | "nav" | "ol" | "option" | "p" | "pre"
        | "section" | "summary" | "table" | "tr" | "ul" => Gap::Line,
        "td" | "th" => Gap::Space,
        _ => Gap::None,
    }
}
