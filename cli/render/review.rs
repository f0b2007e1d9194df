//! The review that a person reads before approving.
//!
//! Invariant: what widened is first and last, and is marked in plain text. Nothing is cut. A source's
//! lines are folded behind a margin, so that one as wide as the screen cannot forge a line of ours.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::{iter, slice};

use ariadne::{Color, Fmt};
use rustix::termios::tcgetwinsize;
use synsema_bytecode::capability::Capability;
use synsema_bytecode::escape::visible;
use synsema_compiler::manifest::{Manifest, Permission};
use synsema_toolbox::{Caller, Change, DiffLine, FileReview, Review, ToolReview, describe_ceiling};

use super::policy;

pub(super) const ALARM: Option<Color> = Some(Color::BrightRed);
pub(super) const CAUTION: Option<Color> = Some(Color::Yellow);
pub(super) const HEADING: Option<Color> = Some(Color::Cyan);

/// The room that text keeps beside its margin, however narrow the terminal is.
const MIN_TEXT_COLUMNS: usize = 10;

/// Writes all of the review, up to the question.
pub(crate) fn review(
    out: &mut (impl Write + IsTerminal + AsFd),
    review: &Review<'_>,
) -> io::Result<()> {
    let mut page = Page::on(out);
    page.line(None, &format!("Review of {}", review.snapshot.root().display()))?;
    page.widening(review)?;
    review.tools.iter().try_for_each(|tool| page.tool(tool))?;
    if review.callers.is_some_and(<[Caller]>::is_empty) {
        page.heading(CAUTION, "The policy has no callers, so every call is refused.")?;
    }
    review.callers.into_iter().flatten().try_for_each(|caller| page.caller(caller))?;
    review.files.iter().try_for_each(|file| page.file(file))?;
    page.summary(review)?;
    page.widening(review)?;
    page.line(None, "")
}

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
        let (text, blanks) = (escaped(text).replace('\t', "    "), " ".repeat(margin.len()));
        let options = textwrap::Options::new(self.columns.max(margin.len() + MIN_TEXT_COLUMNS))
            .word_splitter(textwrap::WordSplitter::NoHyphenation)
            .initial_indent(margin)
            .subsequent_indent(&blanks);
        textwrap::wrap(&text, options)
            .iter()
            .try_for_each(|it| self.line(colour, it.trim_end_matches(' ')))
    }

    /// One grant a line. They are not folded, since half of a host would read as another host.
    fn grants(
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

    fn widening(&mut self, review: &Review<'_>) -> io::Result<()> {
        if review.policy_widenings.is_empty()
            && review.tools.iter().all(|tool| tool.widened.is_empty())
        {
            return self.heading(Some(Color::Green), "No tool can touch more than before.");
        }
        self.heading(ALARM, "!! WIDENED: approving allows what you have not allowed before")?;
        for tool in &review.tools {
            for line in &tool.widened {
                self.line(ALARM, &format!("!!   {} gains {}", tool.name, grant(line)))?;
            }
        }
        let mut widenings = review.policy_widenings.iter().map(policy::widening);
        widenings.try_for_each(|it| self.line(ALARM, &format!("!!   {it}")))
    }

    fn caller(&mut self, caller: &Caller) -> io::Result<()> {
        self.heading(HEADING, &format!("caller {}", caller.name))?;
        policy::rights(caller).into_iter().try_for_each(|(label, it)| self.grants(None, label, it))
    }

    fn tool(&mut self, review: &ToolReview<'_>) -> io::Result<()> {
        let title = format!("{}: {}", review.name, word(review.change));
        let Some(tool) = review.tool else { return self.heading(HEADING, &title) };
        if tool.is_broken() {
            self.heading(CAUTION, &format!("{title}, and broken, so it will not run"))?;
            let errors = tool
                .errors
                .iter()
                .map(|error| format!("{} [{}]", super::located(error), error.rule.name));
            return self.field(CAUTION, "errors", errors);
        }
        self.heading(HEADING, &title)?;
        let nothing = tool.ceiling().is_empty().then(|| describe_ceiling(&[]));
        self.grants(None, "it can touch", tool.ceiling().iter().map(grant).chain(nothing))?;
        // All that a new tool has is new, and was listed a line ago.
        if review.change == Change::Changed {
            self.grants(ALARM, "widened", review.widened.iter().map(grant))?;
        }
        self.grants(Some(Color::Green), "narrowed", review.narrowed.iter().map(spelt))?;
        tool.manifest.iter().try_for_each(|manifest| self.behaviour(manifest))
    }

    fn behaviour(&mut self, manifest: &Manifest) -> io::Result<()> {
        let steered = manifest.effects.iter().filter(|effect| !effect.steered_by.is_empty());
        let steered = steered.map(|it| {
            let names = it.steered_by.join("`, `");
            format!("`{names}` can steer {} in {} ({}:{})", it.cap, it.builtin, it.file, it.line)
        });
        self.field(None, "arguments", BTreeSet::from_iter(steered))?;
        let warnings = manifest.warnings.iter();
        let warnings =
            warnings.map(|it| format!("{}:{}: {} [{}]", it.file, it.line, it.message, it.rule));
        self.field(CAUTION, "warnings", warnings)?;
        self.field(None, "intent", manifest.description.clone())
    }

    fn file(&mut self, file: &FileReview) -> io::Result<()> {
        self.heading(HEADING, &format!("--- {} ({})", file.path, word(file.change)))?;
        self.hunks(&file.hunks, file.change == Change::Changed)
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

    fn summary(&mut self, review: &Review<'_>) -> io::Result<()> {
        let count = |change| review.files.iter().filter(|file| file.change == change).count();
        let counts = [Change::New, Change::Changed, Change::Removed]
            .map(|change| format!("{} {}", count(change), word(change)));
        self.heading(None, &format!("Files: {}", counts.join(", ")))?;
        self.line(None, &format!("Digest: {}", review.snapshot.digest()))?;
        let mut broken = review.tools.iter().filter(|it| it.tool.is_some_and(|it| it.is_broken()));
        broken.try_for_each(|it| self.line(CAUTION, &format!("Broken: {}", it.name)))
    }
}

/// The label for a field's first item, and as many blanks for the others.
fn margins(label: &str) -> impl Iterator<Item = String> {
    let labels = iter::once(format!("{label}:")).chain(iter::repeat(String::new()));
    labels.map(|label| format!("  {label:<13} "))
}

fn word(change: Change) -> &'static str {
    match change {
        Change::New => "new",
        Change::Changed => "changed",
        Change::Removed => "removed",
        Change::Unchanged => "unchanged",
    }
}

/// A grant, with what it means where its spelling understates that.
fn grant(line: &Permission) -> String {
    use Capability::{Db, Exec, File, FileRead, FileWrite, Net, Reveal};
    let is_unscoped = line.scope.as_deref().is_none_or(|scope| scope == "*");
    let meaning = match line.cap {
        Exec => "can do anything you can; the tool is not confined",
        Reveal => "can read a secret's text",
        Net if is_unscoped => "any public host",
        File if is_unscoped => "reads and writes any file",
        FileRead if is_unscoped => "reads any file",
        FileWrite if is_unscoped => "writes any file",
        Db if is_unscoped => "any database",
        File => "reads and writes",
        _ => return spelt(line),
    };
    format!("{}  <- {meaning}", spelt(line))
}

fn spelt(line: &Permission) -> String {
    describe_ceiling(slice::from_ref(line))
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
