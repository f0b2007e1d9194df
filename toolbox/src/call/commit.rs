//! Holding a call to the plan that a person has committed.

use std::path::Path;

use synsema_runtime::FileChange;

use crate::folder::Snapshot;
use crate::model::{Actor, PlanError, PlanId, PrivateRead, Proposal, StepPart, shown_path};

/// The most of a part that a message quotes.
const MAX_QUOTED_CHARACTERS: usize = 300;

/// The most differences that a message lists.
const MAX_DIFFERENCES: usize = 5;

/// What makes a call the run of a plan with a step.
pub(crate) struct Commit<'a> {
    pub(crate) plan: &'a PlanId,
    pub(crate) proposal: &'a Proposal,
    /// What its conversation had read, if the plan is a way out.
    pub(crate) private_reads: &'a [PrivateRead],
    pub(crate) actor: &'a Actor,
    /// Whether the plan is still pending and fresh. It is asked once the call has its turn.
    pub(crate) recheck: &'a dyn Fn(&mut Snapshot) -> Result<(), PlanError>,
}

impl Commit<'_> {
    /// What differs between the plan and a run that has reached this step, or has ended with none.
    pub(super) fn difference(
        &self,
        step: Option<&[StepPart]>,
        changes: &[FileChange],
        toolbox: &Path,
    ) -> Option<String> {
        // A plan that commits afresh has nothing to replay, and promises only its call.
        self.proposal.replay.as_ref()?;
        let Some(step) = step else { return Some("the call now ends with no step".to_owned()) };
        let mut differences = step_differences(&self.proposal.step, step);
        if let Some(change) = first_difference(&self.proposal.changes, changes) {
            differences
                .push(format!("it would write `{}` otherwise", shown_path(&change.path, toolbox)));
        }
        differences.truncate(MAX_DIFFERENCES);
        if differences.is_empty() { None } else { Some(differences.join("; ")) }
    }
}

fn step_differences(shown: &[StepPart], found: &[StepPart]) -> Vec<String> {
    let mut differences = Vec::new();
    for position in 0..shown.len().max(found.len()) {
        match (shown.get(position), found.get(position)) {
            (Some(shown), Some(found)) if shown.matches(found) => {}
            (Some(shown), Some(found)) if shown.kind == found.kind => {
                differences.push(describe_change(shown, found));
            }
            // The parts are out of step from here on, so later ones would only seem to differ.
            (shown, found) => {
                differences.push(format!(
                    "{} was shown, and {} comes now",
                    name(shown),
                    name(found)
                ));
                break;
            }
        }
    }
    differences
}

/// A long part is told by its first line that differs.
fn describe_change(shown: &StepPart, found: &StepPart) -> String {
    let kind = shown.kind.name();
    let mut shown_lines = shown.text.split('\n');
    let mut found_lines = found.text.split('\n');
    loop {
        match (shown_lines.next(), found_lines.next()) {
            (None, None) => return format!("its {kind} is spaced or escaped otherwise"),
            (shown, found) if shown == found => {}
            (shown, found) => {
                return format!("its {kind} had {}, and now has {}", quote(shown), quote(found));
            }
        }
    }
}

fn name(part: Option<&StepPart>) -> String {
    match part {
        Some(part) => format!("the {} {}", part.kind.name(), quote(Some(&part.text))),
        None => "nothing more".to_owned(),
    }
}

fn quote(text: Option<&str>) -> String {
    let Some(text) = text.map(str::trim) else { return "no more".to_owned() };
    match text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("`{}…`", text.get(..end).unwrap_or_default()),
        None => format!("`{text}`"),
    }
}

fn first_difference<'a>(
    shown: &'a [FileChange],
    found: &'a [FileChange],
) -> Option<&'a FileChange> {
    let same = shown.iter().zip(found).take_while(|(shown, found)| shown == found).count();
    found.get(same).or(shown.get(same))
}
