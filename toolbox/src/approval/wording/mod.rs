//! The review in a reviewer's words.
//!
//! Invariant: what widened is first and last.

mod policy;
mod tool;

use super::{Change, FileReview, Report, Review, Section, Tone};
use crate::folder::Tool;

impl Review<'_> {
    /// All that a person reads before the question.
    pub fn report(&self) -> Report {
        let title = format!("Review of {}", self.snapshot.root().display());
        let widening = widening_section(self);

        let mut sections = vec![Section::new(Tone::Plain, &title), widening.clone()];
        sections.extend(self.tools.iter().map(tool::section));
        if let Some(callers) = self.callers {
            sections.extend(policy::sections(callers));
        }
        sections.extend(self.rules.iter().map(|(tool, rules)| policy::rules_section(tool, rules)));
        sections.extend(self.files.iter().map(file_section));
        sections.push(summary_section(self));
        sections.push(widening);
        Report { sections }
    }
}

fn widening_section(review: &Review) -> Section {
    let heading = "WIDENED: approving allows what you have not allowed before";
    let mut section = Section::new(Tone::Alarm, heading);
    for tool in &review.tools {
        for grant in &tool.widened {
            let line = format!("{} gains {}", tool.name, tool::explain_grant(grant));
            section.add_line(Tone::Alarm, &line);
        }
    }
    for widening in &review.policy_widenings {
        section.add_line(Tone::Alarm, &policy::describe_widening(widening));
    }
    for widening in &review.rule_widenings {
        section.add_line(Tone::Alarm, &policy::describe_rule_widening(widening));
    }
    if section.items.is_empty() {
        return Section::new(Tone::Safe, "No tool can touch more than before.");
    }
    section
}

fn file_section(file: &FileReview) -> Section {
    let heading = format!("{} ({})", file.path, describe_change(file.change));
    Section::of_file(&heading, &file.hunks, file.change == Change::Changed)
}

fn summary_section(review: &Review) -> Section {
    let counts = [Change::New, Change::Changed, Change::Removed].map(|change| {
        let count = review.files.iter().filter(|file| file.change == change).count();
        format!("{count} {}", describe_change(change))
    });
    let mut section = Section::new(Tone::Plain, &format!("Files: {}", counts.join(", ")));
    section.add_line(Tone::Plain, &format!("Digest: {}", review.snapshot.digest()));
    for reviewed in &review.tools {
        if reviewed.tool.is_some_and(Tool::is_broken) {
            section.add_line(Tone::Caution, &format!("Broken: {}", reviewed.name));
        }
    }
    section
}

fn describe_change(change: Change) -> &'static str {
    match change {
        Change::New => "new",
        Change::Changed => "changed",
        Change::Removed => "removed",
        Change::Unchanged => "unchanged",
    }
}
