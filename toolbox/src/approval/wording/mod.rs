//! The review in a reviewer's words.
//!
//! Invariant: what widened is first and last.

mod json;
mod policy;
mod tool;
mod whole_tool;

pub(super) use policy::{describe_rule_widening, describe_widenings};
pub(crate) use whole_tool::tool_report;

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
        sections.extend(self.routes.iter().map(policy::routes_section));
        sections.extend(self.files.iter().map(file_section));
        sections.push(summary_section(self));
        sections.push(widening);
        Report { sections }
    }
}

fn widening_section(review: &Review) -> Section {
    let lines = widening_lines(review);
    if lines.is_empty() {
        return Section::new(Tone::Safe, "No tool can touch more than before.");
    }
    let mut section =
        Section::new(Tone::Alarm, "WIDENED: approving allows what you have not allowed before");
    for line in &lines {
        section.add_line(Tone::Alarm, line);
    }
    section
}

/// One line for each tool and each caller, so that even a first review's list fits on a screen.
fn widening_lines(review: &Review) -> Vec<String> {
    let widened = review.tools.iter().filter(|tool| !tool.widened.is_empty());
    let mut lines: Vec<_> = widened.map(tool::describe_widening).collect();
    lines.extend(describe_widenings(&review.policy_widenings));
    lines.extend(review.rule_widenings.iter().map(describe_rule_widening));
    lines
}

fn file_section(file: &FileReview) -> Section {
    let change = if file.is_shown_whole {
        "changed; shown whole, since the earlier text is not at hand"
    } else {
        describe_change(file.change)
    };
    let has_both_texts = file.change == Change::Changed && !file.is_shown_whole;
    Section::of_file(&format!("{} ({change})", file.path), &file.hunks, has_both_texts)
}

fn summary_section(review: &Review) -> Section {
    let counts = [Change::New, Change::Changed, Change::Removed].map(|change| {
        let count = review.files.iter().filter(|file| file.change == change).count();
        format!("{count} {}", describe_change(change))
    });
    let mut section = Section::new(Tone::Plain, &format!("Files: {}", counts.join(", ")));
    section.add_line(Tone::Plain, &format!("Digest: {}", review.snapshot.digest()));
    for remark in &review.remarks {
        section.add_line(Tone::Plain, remark);
    }
    for warning in &review.warnings {
        section.add_line(Tone::Caution, &format!("Warning: {warning}"));
    }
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
