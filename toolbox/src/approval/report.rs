//! What a person reads before deciding: a review or a plan, in words.
//!
//! Invariant: every text in a [`Report`] is [`Escaped`], and nothing is cut. A renderer only lays
//! it out, so a terminal and a page cannot come to say different things.

use std::fmt;

use synsema_bytecode::escape::visible;

use super::DiffLine;

/// A review or a plan, worded and escaped. It borrows nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// In the order in which they are read. The first one's heading is the title.
    pub sections: Vec<Section>,
}

/// A heading, and what stands under it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Section {
    /// What kind of heading it has.
    pub tone: Tone,
    /// Its heading.
    pub heading: Escaped,
    /// Its content, in order.
    pub items: Vec<Item>,
}

/// One part of a [`Section`]. A renderer must show every kind, so one that lacks a new kind should
/// stop compiling. That is why this is exhaustive, and no part of the stable API.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Item {
    /// A line of ours.
    Line(Tone, Escaped),
    /// A label with its values, which may be folded to fit.
    Field(Tone, &'static str, Vec<Escaped>),
    /// A label with grants. They must not be folded: half of a host would read as another host.
    Grants(Tone, &'static str, Vec<Escaped>),
    /// A line about a diff, in place of one.
    DiffNote(Escaped),
    /// The stretches of a file that differ.
    Diff(Vec<Vec<ReportLine>>),
}

/// One line of an [`Item::Diff`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReportLine {
    /// As in a [`DiffLine`].
    pub sign: char,
    /// As in a [`DiffLine`].
    pub number: usize,
    /// The line, without its end.
    pub text: Escaped,
}

/// What a text means to its reader. A renderer marks an alarm in a way that needs no colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Nothing in particular.
    Plain,
    /// The name of a tool or a caller.
    Name,
    /// The name of a file, above its diff.
    File,
    /// Less is allowed, or nothing more.
    Safe,
    /// Worth a second look.
    Caution,
    /// More is allowed, or something cannot be undone.
    Alarm,
}

/// A text on one line, in which no character is invisible, changes direction or controls a
/// terminal. A page must still escape its markup.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Escaped(String);

impl Escaped {
    /// Escapes a text.
    #[doc(hidden)]
    pub fn new(text: &str) -> Self {
        let mut escaped = String::with_capacity(text.len());
        for character in visible(text).chars() {
            if can_hide_a_message(character) {
                escaped.extend(character.escape_unicode());
            } else {
                escaped.push(character);
            }
        }
        Self(escaped)
    }

    /// The escaped text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Escaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Joiners, soft hyphens and variation selectors have honest uses, so other output keeps them. But
/// a run of them can carry a message that a model reads and the reviewer cannot see.
fn can_hide_a_message(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{34f}'
            | '\u{180b}'..='\u{180f}'
            | '\u{200c}'
            | '\u{200d}'
            | '\u{206a}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0100}'..='\u{e01ef}'
    )
}

impl Section {
    pub(crate) fn new(tone: Tone, heading: &str) -> Self {
        Self { tone, heading: Escaped::new(heading), items: Vec::new() }
    }

    /// A file's diff. `is_changed` says that the file was there before, with other bytes.
    pub(crate) fn of_file(heading: &str, hunks: &[Vec<DiffLine>], is_changed: bool) -> Self {
        let mut section = Self::new(Tone::File, heading);
        if hunks.is_empty() && is_changed {
            let note = Escaped::new("only its line ends or byte order mark differ");
            section.items.push(Item::DiffNote(note));
            return section;
        }
        let escape = |line: &DiffLine| ReportLine {
            sign: line.sign,
            number: line.number,
            text: Escaped::new(&line.text),
        };
        let hunks = hunks.iter().map(|hunk| hunk.iter().map(escape).collect());
        section.items.push(Item::Diff(hunks.collect()));
        section
    }

    pub(crate) fn add_line(&mut self, tone: Tone, text: &str) {
        self.items.push(Item::Line(tone, Escaped::new(text)));
    }

    /// A field with no value is left out.
    pub(crate) fn add_field(&mut self, tone: Tone, label: &'static str, values: &[String]) {
        if !values.is_empty() {
            self.items.push(Item::Field(tone, label, escape_all(values)));
        }
    }

    /// A list with no grant is left out.
    pub(crate) fn add_grants(&mut self, tone: Tone, label: &'static str, grants: &[String]) {
        if !grants.is_empty() {
            self.items.push(Item::Grants(tone, label, escape_all(grants)));
        }
    }
}

fn escape_all(texts: &[String]) -> Vec<Escaped> {
    texts.iter().map(|text| Escaped::new(text)).collect()
}
