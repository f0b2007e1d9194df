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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{PlanProgress, PlannedCall};

    fn shown(arguments: Value, parts: &[(StepPartKind, &str)]) -> (Value, Vec<String>) {
        let call = PlannedCall { arguments, ctx: json!({}), step: None, private_reads: Vec::new() };
        let plan = Plan {
            id: "1".into(),
            state: PlanState::Pending,
            time: String::new(),
            tool: "pay".into(),
            caller: "support".into(),
            paths: Vec::new(),
            call,
            progress: PlanProgress::default(),
        };
        let step_parts = parts.iter().map(|&(kind, text)| StepPart::new(kind, text)).collect();
        let preview = Preview { plan, files: Vec::new(), step_parts };
        let own = own_preview(preview, &["phone".to_owned()].into());
        (own.plan.call.arguments, own.step_parts.into_iter().map(|part| part.text).collect())
    }

    #[test]
    fn a_masked_field_is_found_in_the_arguments_a_query_a_header_and_a_form() {
        let parts = [
            (StepPartKind::Request, "POST https://a.example/555-0001?n=7&phone=%2B32555"),
            (StepPartKind::Header, "phone: 555-0002"),
            (StepPartKind::Body, "town = Ghent\nphone = 555-0003"),
        ];
        let (arguments, texts) = shown(json!({"phone": "555-0001", "n": 7}), &parts);
        assert_eq!(arguments, json!({"phone": "***", "n": 7}));
        let request = "POST https://a.example/***?n=7&phone=***";
        assert_eq!(texts, [request, "phone: ***", "town = Ghent\nphone = ***"]);
    }

    #[test]
    fn only_a_statement_that_names_a_masked_field_hides_its_values() {
        let parts = [
            (StepPartKind::Sql, "UPDATE people SET Phone = ?1"),
            (StepPartKind::Value, "?1 = '555-0001'"),
            (StepPartKind::Sql, "UPDATE people SET phones_sold = ?1"),
            (StepPartKind::Value, "?1 = 3"),
        ];
        let (_, texts) = shown(json!({}), &parts);
        assert_eq!([&texts[1], &texts[3]], ["***", "?1 = 3"]);
    }
}
