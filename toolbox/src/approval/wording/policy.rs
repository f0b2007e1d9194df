//! A policy in a reviewer's words.

use crate::approval::{Section, Tone};
use crate::policy::{Caller, Gain, Mode, PolicyWidening};

const WHOLE_CEILINGS: &str = "all that each of its tools can touch";

pub(super) fn sections(callers: &[Caller]) -> Vec<Section> {
    if callers.is_empty() {
        let heading = "The policy has no callers, so every call is refused.";
        return vec![Section::new(Tone::Caution, heading)];
    }
    callers.iter().map(caller_section).collect()
}

/// What a caller may do, defaults included.
fn caller_section(caller: &Caller) -> Section {
    let grants = match &caller.grants {
        Some(grants) => list_or(grants.iter().map(|grant| &grant.written), "none"),
        None => vec![WHOLE_CEILINGS.to_owned()],
    };
    let unattended = caller.unattended.iter().map(|tool| format!("{tool}  <- no person is asked"));

    let mut section = Section::new(Tone::Name, &format!("caller {}", caller.name));
    for (label, values) in [
        ("users", list_or(&caller.users, "none; only `--as` names it")),
        ("tools", list_or(&caller.tools, "none")),
        ("grants", grants),
        ("masked", list_or(&caller.mask, "no field")),
        ("mode", vec![explain_mode(caller.mode).to_owned()]),
        ("unattended", unattended.collect()),
    ] {
        section.add_grants(Tone::Plain, label, &values);
    }
    section
}

fn list_or<'a>(items: impl IntoIterator<Item = &'a String>, if_empty: &str) -> Vec<String> {
    let items: Vec<_> = items.into_iter().cloned().collect();
    if items.is_empty() { vec![if_empty.to_owned()] } else { items }
}

pub(super) fn describe_widening(widening: &PolicyWidening) -> String {
    let PolicyWidening::Caller(name, gain) = widening else {
        return "the policy is removed: every call has every tool, unmasked and unattended".into();
    };
    let gain = match gain {
        Gain::Users(glob) => format!("gains the users {glob}"),
        Gain::Tool(tool) => format!("gains the tool {tool}"),
        Gain::Grant(grant) => format!("gains {grant}"),
        Gain::WholeCeilings => format!("gains {WHOLE_CEILINGS}"),
        Gain::Field(field) => format!("sees {field}, which was masked"),
        Gain::Mode(mode) => format!("gains the mode {}", explain_mode(*mode)),
        Gain::Unattended(tool) => format!("runs {tool} with no person asked"),
    };
    format!("caller {name} {gain}")
}

fn explain_mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Strict => "strict  <- every change is refused",
        Mode::Ask => "ask  <- every change waits for a person",
        Mode::Yolo => "yolo  <- writes files unasked; other changes wait",
        Mode::Unattended => "unattended  <- no person is asked",
    }
}
