//! The lines, fields and diffs that a review or a preview is made of.
//!
//! Invariant: all text is escaped. A source's lines are folded behind a margin, so that one as wide
//! as the screen cannot forge a line of ours.

use std::io::{self, IsTerminal, Write};
use std::iter;
use std::os::fd::AsFd;

use ariadne::{Color, Fmt};
use rustix::termios::tcgetwinsize;
use synsema_bytecode::escape::visible;
use synsema_toolbox::DiffLine;

pub(super) const ALARM: Option<Color> = Some(Color::BrightRed);
pub(super) const CAUTION: Option<Color> = Some(Color::Yellow);
pub(super) const HEADING: Option<Color> = Some(Color::Cyan);

/// The room that text keeps beside its margin, however narrow the terminal is.
const MIN_TEXT_COLUMNS: usize = 10;

pub(super) struct Page<'a, W> {
    out: &'a mut W,
    colour: bool,
    columns: usize,
}

impl<'a, W: IsTerminal + AsFd> Page<'a, W> {
    pub(super) fn on(out: &'a mut W) -> Self {
        // A terminal that was given no size reports 0.
        let columns = tcgetwinsize(&*out).ok().map(|size| size.ws_col).filter(|&it| it > 0);
        let columns = columns.map_or(usize::MAX, usize::from);
        Self { colour: super::wants_colour(out), columns, out }
    }
}

impl<W: Write> Page<'_, W> {
    /// The only way onto the page, so nothing gets there unescaped.
    pub(super) fn line(&mut self, colour: Option<Color>, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", escaped(text).fg(colour.filter(|_| self.colour)))
    }

    pub(super) fn heading(&mut self, colour: Option<Color>, text: &str) -> io::Result<()> {
        self.line(None, "")?;
        self.line(colour, text)
    }

    /// Text behind a margin, on as many lines as it takes.
    fn folded(&mut self, colour: Option<Color>, margin: &str, text: &str) -> io::Result<()> {
        let text = escaped(text).replace('\t', "    ");
        let blanks = " ".repeat(margin.len());
        let options = textwrap::Options::new(self.columns.max(margin.len() + MIN_TEXT_COLUMNS))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent(margin)
            .subsequent_indent(&blanks);
        textwrap::wrap(&text, options)
            .iter()
            .try_for_each(|it| self.line(colour, it.trim_end_matches(' ')))
    }

    /// One grant a line. They are not folded, since half of a host would read as another host.
    pub(super) fn grants(
        &mut self,
        colour: Option<Color>,
        label: &str,
        grants: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        margins(label).zip(grants).try_for_each(|(margin, it)| self.line(colour, &(margin + &it)))
    }

    pub(super) fn field(
        &mut self,
        colour: Option<Color>,
        label: &str,
        items: impl IntoIterator<Item = String>,
    ) -> io::Result<()> {
        margins(label).zip(items).try_for_each(|(margin, it)| self.folded(colour, &margin, &it))
    }

    pub(super) fn hunks(&mut self, hunks: &[Vec<DiffLine>], is_changed: bool) -> io::Result<()> {
        if hunks.is_empty() && is_changed {
            return self.line(None, "      only its line ends or byte order mark differ");
        }
        for (position, hunk) in hunks.iter().enumerate() {
            if position > 0 {
                self.line(None, "  ...")?;
            }
            for line in hunk {
                let colour = match line.sign {
                    '+' => Some(Color::Green),
                    '-' => Some(Color::Red),
                    _ => None,
                };
                self.folded(colour, &format!("{:>5} {} ", line.number, line.sign), &line.text)?;
            }
        }
        Ok(())
    }
}

/// The label for a field's first item, and as many blanks for the others.
fn margins(label: &str) -> impl Iterator<Item = String> {
    let labels = iter::once(format!("{label}:")).chain(iter::repeat(String::new()));
    labels.map(|label| format!("  {label:<13} "))
}

/// Joiners, soft hyphens and variation selectors have honest uses, so other output keeps them. But
/// a run of them can carry a message that a model reads and the reviewer cannot see.
fn escaped(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in visible(text).chars() {
        match character {
            '\u{ad}'
            | '\u{34f}'
            | '\u{180b}'..='\u{180f}'
            | '\u{200c}'
            | '\u{200d}'
            | '\u{206a}'..='\u{206f}'
            | '\u{fe00}'..='\u{fe0f}'
            | '\u{e0100}'..='\u{e01ef}' => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}
