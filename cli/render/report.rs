//! A review or a plan, laid out for a terminal.
//!
//! Invariant: an alarm is marked in plain text. A source's lines are folded behind a margin, so that
//! one as wide as the screen cannot forge a line of ours.

use std::io::{self, IsTerminal, Write};
use std::iter;
use std::os::fd::AsFd;

use ariadne::{Color, Fmt};
use rustix::termios::tcgetwinsize;
use synsema_toolbox::{Item, Report, ReportLine, Section, Tone};

/// The room that text keeps beside its margin, however narrow the terminal is.
const MIN_TEXT_COLUMNS: usize = 10;

/// Writes all of a report, up to the question.
pub(crate) fn report(
    out: &mut (impl Write + IsTerminal + AsFd),
    report: &Report,
) -> io::Result<()> {
    let columns = match tcgetwinsize(&*out) {
        // A terminal that was given no size reports 0.
        Ok(size) if size.ws_col > 0 => size.ws_col.into(),
        _ => usize::MAX,
    };
    let mut page =
        Page { has_colour: super::wants_colour(out), is_terminal: out.is_terminal(), columns, out };
    for section in &report.sections {
        page.section(section)?;
        page.line(None, "")?;
    }
    Ok(())
}

/// What stands under a heading, as plain lines.
pub(super) fn plain_items(items: &[Item]) -> io::Result<String> {
    let mut out = Vec::new();
    let mut page =
        Page { out: &mut out, has_colour: false, is_terminal: false, columns: usize::MAX };
    for item in items {
        page.item(item)?;
    }
    String::from_utf8(out).map_err(io::Error::other)
}

struct Page<'a, W> {
    out: &'a mut W,
    has_colour: bool,
    is_terminal: bool,
    columns: usize,
}

impl<W: Write> Page<'_, W> {
    fn section(&mut self, section: &Section) -> io::Result<()> {
        let mark = match section.tone {
            Tone::Alarm => "!! ",
            Tone::File => "--- ",
            _ => "",
        };
        self.line(colour(section.tone), &format!("{mark}{}", section.heading))?;
        for item in &section.items {
            self.item(item)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &Item) -> io::Result<()> {
        match item {
            Item::Line(Tone::Alarm, text) => {
                self.line(colour(Tone::Alarm), &format!("!!   {text}"))?
            }
            Item::Line(tone, text) => self.line(colour(*tone), text.as_str())?,
            Item::Field(tone, label, values) => {
                for (margin, value) in margins(label).zip(values) {
                    self.folded(colour(*tone), &margin, value.as_str())?;
                }
            }
            Item::Grants(tone, label, grants) => {
                for (margin, grant) in margins(label).zip(grants) {
                    self.line(colour(*tone), &format!("{margin}{grant}"))?;
                }
            }
            Item::DiffNote(note) => self.line(None, &format!("      {note}"))?,
            Item::Diff(hunks) => self.diff(hunks)?,
        }
        Ok(())
    }

    fn diff(&mut self, hunks: &[Vec<ReportLine>]) -> io::Result<()> {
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
                let margin = format!("{:>5} {} ", line.number, line.sign);
                self.folded(colour, &margin, line.text.as_str())?;
            }
        }
        Ok(())
    }

    /// Text behind a margin, on as many lines as it takes.
    fn folded(&mut self, colour: Option<Color>, margin: &str, text: &str) -> io::Result<()> {
        // A tab's width depends on the terminal, so a line with one could not be measured.
        let text = text.replace('\t', "    ");
        let blanks = " ".repeat(margin.len());
        let options = textwrap::Options::new(self.columns.max(margin.len() + MIN_TEXT_COLUMNS))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent(margin)
            .subsequent_indent(&blanks);
        for line in textwrap::wrap(&text, options) {
            self.line(colour, line.trim_end_matches(' '))?;
        }
        Ok(())
    }

    fn line(&mut self, colour: Option<Color>, text: &str) -> io::Result<()> {
        if !self.is_terminal {
            // It may be going to the log of a CI run.
            return writeln!(self.out, "{}", super::defused(text));
        }
        let colour = if self.has_colour { colour } else { None };
        writeln!(self.out, "{}", text.fg(colour))
    }
}

fn colour(tone: Tone) -> Option<Color> {
    match tone {
        Tone::Name | Tone::File => Some(Color::Cyan),
        Tone::Safe => Some(Color::Green),
        Tone::Caution => Some(Color::Yellow),
        Tone::Alarm => Some(Color::BrightRed),
        _ => None,
    }
}

/// The label for a field's first value, and as many blanks for the others.
fn margins(label: &str) -> impl Iterator<Item = String> {
    let labels = iter::once(format!("{label}:")).chain(iter::repeat(String::new()));
    labels.map(|label| format!("  {label:<13} "))
}
