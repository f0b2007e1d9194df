//! A policy in a reviewer's words. Nothing here is escaped.

use std::collections::BTreeSet;

use synsema_toolbox::{Caller, Gain, Mode, PolicyWidening};

const WHOLE_CEILINGS: &str = "all that each of its tools can touch";

/// Labelled lists that say what a caller may do, defaults included.
pub(super) fn rights(caller: &Caller) -> [(&'static str, Vec<String>); 6] {
    let names = |set: &BTreeSet<String>| Vec::from_iter(set.iter().cloned());
    let or =
        |items: Vec<String>, none: &str| if items.is_empty() { vec![none.into()] } else { items };
    let grants = match &caller.grants {
        Some(all) => or(all.iter().map(|it| it.written.clone()).collect(), "none"),
        None => vec![WHOLE_CEILINGS.to_owned()],
    };
    let unattended = caller.unattended.iter().map(|it| format!("{it}  <- no person is asked"));
    [
        ("users", or(names(&caller.users), "none; only `--as` names it")),
        ("tools", or(names(&caller.tools), "none")),
        ("grants", grants),
        ("masked", or(names(&caller.mask), "no field")),
        ("mode", vec![mode(caller.mode).to_owned()]),
        ("unattended", unattended.collect()),
    ]
}

pub(super) fn widening(widening: &PolicyWidening) -> String {
    let PolicyWidening::Caller(name, gain) = widening else {
        return "the policy is removed: every call has every tool, unmasked and unattended".into();
    };
    let gain = match gain {
        Gain::Users(glob) => format!("gains the users {glob}"),
        Gain::Tool(tool) => format!("gains the tool {tool}"),
        Gain::Grant(grant) => format!("gains {grant}"),
        Gain::WholeCeilings => format!("gains {WHOLE_CEILINGS}"),
        Gain::Field(field) => format!("sees {field}, which was masked"),
        Gain::Mode(new) => format!("gains the mode {}", mode(*new)),
        Gain::Unattended(tool) => format!("runs {tool} with no person asked"),
    };
    format!("caller {name} {gain}")
}

fn mode(mode: Mode) -> &'static str {
    match mode {
        Mode::Strict => "strict  <- every change is refused",
        Mode::Ask => "ask  <- every change waits for a person",
        Mode::Yolo => "yolo  <- writes files unasked; other changes wait",
        Mode::Unattended => "unattended  <- no person is asked",
    }
}
