//! A plan as the user whom it was made for may see it.
//!
//! Invariant: it has the arguments, the step, the paths and the result, under the caller's mask, and
//! nothing of a file's content or a source.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::Preview;
use crate::model::{Plan, PlanState, StepPart, StepPartKind};
use crate::redact::{Mask, PLACEHOLDER, TooMuchToMask};

/// The plan alone, for a list. Its step's outline is dropped, since only the whole step can be masked.
pub(crate) fn own_plan(plan: Plan, masked: &BTreeSet<String>) -> Plan {
    own_preview(Preview { plan, files: Vec::new(), step_parts: Vec::new() }, masked).plan
}

pub(crate) fn own_preview(preview: Preview, masked: &BTreeSet<String>) -> Preview {
    let Preview { mut plan, mut step_parts, .. } = preview;
    let mask = learn(&plan, &step_parts, masked);
    let hide = |text: &str| mask.as_ref().map_or(PLACEHOLDER.to_owned(), |mask| mask.hide(text));

    hide_values_of_statements(&mut step_parts, masked);
    for part in &mut step_parts {
        part.text = hide(&part.text);
    }
    let arguments = hide(&plan.call.arguments.to_string());
    plan.call.arguments = serde_json::from_str(&arguments).unwrap_or_default();
    plan.call.ctx = json!({"from": {"id": plan.user()}});
    for read in &mut plan.call.private_reads {
        PLACEHOLDER.clone_into(&mut read.what);
    }
    if let Some(step) = &mut plan.call.step {
        step.summary = hide(&step.summary);
        step.outline.clear();
        step.possible_changes.clear();
    }
    // Why a plan is stale quotes its step and its files. Its paths and its result are masked already.
    if plan.state != PlanState::Rejected {
        plan.progress.reason = None;
    }
    Preview { plan, files: Vec::new(), step_parts }
}

fn learn(
    plan: &Plan,
    parts: &[StepPart],
    masked: &BTreeSet<String>,
) -> Result<Mask, TooMuchToMask> {
    let mut mask = Mask::new(masked.clone());
    mask.learn(&plan.call.arguments.to_string())?;
    mask.learn(&plan.call.ctx.to_string())?;
    for part in parts {
        mask.learn(&part.text)?;
        // A step names values in ways that a result does not, so those are offered as JSON.
        let mut fields = Vec::new();
        for (name, value) in named_values(part) {
            let name = percent_decode_str(name).decode_utf8_lossy();
            let field = masked.iter().find(|field| field.eq_ignore_ascii_case(&name));
            let decoded = percent_decode_str(value).decode_utf8_lossy();
            fields.extend(field.map(|field| json!([{field: value}, {field: decoded}])));
        }
        mask.learn(&Value::from(fields).to_string())?;
    }
    Ok(mask)
}

/// The members of a query or a form, a header, or a variable.
fn named_values(part: &StepPart) -> Vec<(&str, &str)> {
    let text = part.text.as_str();
    match part.kind {
        StepPartKind::Request => {
            text.split(['?', '&']).skip(1).filter_map(|pair| pair.split_once('=')).collect()
        }
        StepPartKind::Body => text.lines().filter_map(|line| line.split_once(" = ")).collect(),
        StepPartKind::Header => Vec::from_iter(text.split_once(": ")),
        StepPartKind::Variable => Vec::from_iter(text.split_once('=')),
        _ => Vec::new(),
    }
}

/// Which value goes to which column is not known, so a statement that names a masked field shows none.
fn hide_values_of_statements(parts: &mut [StepPart], masked: &BTreeSet<String>) {
    let mut names_masked_field = false;
    for part in parts {
        if part.kind == StepPartKind::Sql {
            let mut words = part.text.split(|it: char| !it.is_alphanumeric() && it != '_');
            names_masked_field =
                words.any(|word| masked.iter().any(|field| field.eq_ignore_ascii_case(word)));
        } else if part.kind == StepPartKind::Value && names_masked_field {
            PLACEHOLDER.clone_into(&mut part.text);
        }
    }
}
