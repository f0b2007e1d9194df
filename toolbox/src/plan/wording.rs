//! A plan in the words of the person who decides it.

use std::slice;
use std::time::SystemTime;

use super::preview::ChangeKind;
use super::{PlannedFile, Preview};
use crate::approval::{Report, Section, Tone};
use crate::model::{
    Plan, PlanProgress, PlanState, PlannedStep, PrivateRead, StepPart, StepPartKind,
};

use crate::store::TIME_TO_COMMIT;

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
    /// Its own user has asked to see it, and is given only the paths of its files.
    #[doc(hidden)]
    ShowWithoutDiff,
}

impl Preview {
    /// All that a person reads before the question.
    pub fn report(&self, purpose: Purpose) -> Report {
        let mut sections = vec![title_section(&self.plan)];
        let private_reads = &self.plan.call.private_reads;
        if purpose != Purpose::Undo && !private_reads.is_empty() {
            sections.push(flow_section(private_reads));
        }
        sections.extend(self.files.iter().map(file_section));
        if purpose == Purpose::ShowWithoutDiff && !self.plan.paths.is_empty() {
            let mut section = Section::new(Tone::Plain, "Files that it changes");
            section.add_grants(Tone::Plain, "paths", &self.plan.paths);
            sections.push(section);
        }
        if purpose == Purpose::Undo {
            sections.push(Section::new(Tone::Plain, "Only these files are restored."));
        } else if let Some(step) = &self.plan.call.step {
            sections.push(step_section(step, &self.step_parts));
            if self.plan.state == PlanState::Pending {
                sections.push(promise_section(step));
            }
        }
        Report { sections }
    }
}

impl Plan {
    /// What it changes, on one line. It is not escaped.
    #[doc(hidden)]
    pub fn describe_change(&self) -> String {
        let mut changes = self.paths.clone();
        let step = self.call.step.as_ref();
        changes.extend(step.map(|step| format!("{} (cannot be undone)", step.summary)));
        changes.join(", ")
    }

    /// Why a person is asked.
    #[doc(hidden)]
    pub fn why_it_waits(&self) -> &'static str {
        if !self.call.private_reads.is_empty() {
            "Its conversation has read private data, which it could carry out."
        } else if self.call.step.is_some() {
            "It would take a step that cannot be undone."
        } else {
            "It would change files, and this call may not do that unasked."
        }
    }

    /// When it expires, if it is still pending by then.
    #[doc(hidden)]
    pub fn expiry(&self) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.time).ok()?.checked_add(TIME_TO_COMMIT)
    }

    /// What has become of it, unless nothing has.
    #[doc(hidden)]
    pub fn outcome_section(&self) -> Option<Section> {
        let mut section = Section::new(Tone::Plain, "What became of it");
        add_progress(&mut section, &self.progress);
        if section.items.is_empty() { None } else { Some(section) }
    }
}

fn title_section(plan: &Plan) -> Section {
    let title = format!("Plan {}, {}, made {}", plan.id, plan.state.name(), plan.time);
    let mut section = Section::new(Tone::Plain, &title);
    section.add_field(Tone::Plain, "tool", slice::from_ref(&plan.tool));
    section.add_field(Tone::Plain, "caller", slice::from_ref(&plan.caller));
    section.add_field(Tone::Plain, "arguments", &[plan.call.arguments.to_string()]);
    section.add_field(Tone::Plain, "ctx", &[plan.call.ctx.to_string()]);
    add_progress(&mut section, &plan.progress);
    section
}

fn add_progress(section: &mut Section, progress: &PlanProgress) {
    section.add_field(Tone::Plain, "decided by", progress.actor.as_slice());
    section.add_field(Tone::Caution, "reason", progress.reason.as_slice());
    section.add_field(Tone::Plain, "steps begun", &progress.steps);
    if let Some(result) = &progress.result {
        let output = result.output.as_ref().map(|output| output.text().to_owned());
        section.add_field(Tone::Plain, "result", output.as_slice());
        section.add_field(Tone::Caution, "error", result.error.as_slice());
    }
    section.add_field(Tone::Plain, "undone by", progress.undone_by.as_slice());
}

fn flow_section(reads: &[PrivateRead]) -> Section {
    let heading = "Private data may leave: its conversation has read some";
    let mut section = Section::new(Tone::Alarm, heading);
    section.add_grants(Tone::Plain, "read", &Vec::from_iter(reads.iter().map(ToString::to_string)));
    section
        .add_line(Tone::Plain, "A commit allows the way out that is shown here, and no later one.");
    section
}

fn file_section(file: &PlannedFile) -> Section {
    let heading = format!("{} ({})", file.path, file.change);
    Section::of_file(&heading, &file.hunks, file.kind == ChangeKind::Changed)
}

fn step_section(step: &PlannedStep, parts: &[StepPart]) -> Section {
    let mut section =
        Section::new(Tone::Alarm, &format!("This cannot be undone: {}", step.summary));
    if parts.is_empty() {
        section.add_field(Tone::Plain, "step", slice::from_ref(&step.outline));
    }
    for run in parts.chunk_by(|one, next| one.kind == next.kind) {
        let Some(first) = run.first() else { continue };
        section.add_field(
            Tone::Plain,
            first.kind.name(),
            &Vec::from_iter(run.iter().flat_map(lines)),
        );
    }
    section.add_field(Tone::Caution, "may change", &step.possible_changes);
    section
}

/// Only what is written in lines keeps them. In any other part a line break is shown as an escape.
fn lines(part: &StepPart) -> Vec<String> {
    if !part.origins.is_empty() {
        return vec![format!("{}  <- the transaction returned this, and it may differ", part.text)];
    }
    match part.kind {
        StepPartKind::Body | StepPartKind::Sql | StepPartKind::Input => {
            part.text.split('\n').map(str::to_owned).collect()
        }
        _ => vec![part.text.clone()],
    }
}

fn promise_section(step: &PlannedStep) -> Section {
    let [first, second] = if step.is_exact {
        [
            "A commit runs the call again, and takes this very step or none.",
            "Any later step is not shown. It can come only from the places listed above.",
        ]
    } else {
        [
            "A commit approves the call, which runs afresh and to its end.",
            "The preview stopped before that step, so the commit may differ from what is shown here.",
        ]
    };
    let mut section = Section::new(Tone::Plain, first);
    section.add_line(Tone::Plain, second);
    section
}
