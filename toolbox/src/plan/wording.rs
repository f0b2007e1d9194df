//! A plan in the words of the person who decides it.

use std::slice;

use super::preview::ChangeKind;
use super::{PlannedFile, Preview};
use crate::approval::{Report, Section, Tone};
use crate::model::{Plan, PlannedStep};

/// Why a plan is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// A person has asked to see it.
    Show,
    /// A person is about to commit it.
    Commit,
    /// A person is about to undo it.
    Undo,
}

impl Preview {
    /// All that a person reads before the question.
    pub fn report(&self, purpose: Purpose) -> Report {
        let mut sections = vec![title_section(&self.plan)];
        sections.extend(self.files.iter().map(file_section));
        if purpose == Purpose::Undo {
            sections.push(Section::new(Tone::Plain, "Only these files are restored."));
        } else if let Some(step) = &self.plan.call.step {
            sections.extend(step_sections(step));
        }
        Report { sections }
    }
}

fn title_section(plan: &Plan) -> Section {
    let title = format!("Plan {}, {}, made {}", plan.id, plan.state.name(), plan.time);
    let mut section = Section::new(Tone::Plain, &title);
    section.add_field(Tone::Plain, "tool", slice::from_ref(&plan.tool));
    section.add_field(Tone::Plain, "caller", slice::from_ref(&plan.caller));
    section.add_field(Tone::Plain, "arguments", &[plan.call.arguments.to_string()]);
    section.add_field(Tone::Plain, "ctx", &[plan.call.ctx.to_string()]);
    section
}

fn file_section(file: &PlannedFile) -> Section {
    let heading = format!("{} ({})", file.path, file.change);
    Section::of_file(&heading, &file.hunks, file.kind == ChangeKind::Changed)
}

fn step_sections(step: &PlannedStep) -> [Section; 2] {
    let mut warning =
        Section::new(Tone::Alarm, &format!("This cannot be undone: {}", step.summary));
    warning.add_field(Tone::Plain, "step", slice::from_ref(&step.outline));
    warning.add_field(Tone::Caution, "may change", &step.possible_changes);

    let start = "The preview stopped before that step. A commit approves the call, which";
    let mut limits = Section::new(Tone::Plain, start);
    limits
        .add_line(Tone::Plain, "runs afresh and to its end, so it may do more than is shown here.");
    [warning, limits]
}
