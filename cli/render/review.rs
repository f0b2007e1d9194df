//! The review that a person reads before approving.
//!
//! Invariant: what widened is first and last, and is marked in plain text. Nothing is cut.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::slice;

use ariadne::Color;
use synsema_bytecode::capability::Capability;
use synsema_compiler::manifest::{Manifest, Permission};
use synsema_toolbox::{Caller, Change, FileReview, Review, ToolReview, describe_ceiling};

use super::page::{ALARM, CAUTION, HEADING, Page};
use super::policy;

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

impl<W: Write> Page<'_, W> {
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
