//! A policy in a reviewer's words.

use crate::approval::{Section, Tone};
use crate::policy::{
    Caller, CommitRule, Gain, Mode, PolicyWidening, RuleWidening, ToolRules, Turns,
};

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

pub(super) fn rules_section(tool: &str, rules: &ToolRules) -> Section {
    let commit = match rules.commit {
        CommitRule::Exact => "exact  <- a commit takes the step that was shown, or none",
        CommitRule::Afresh => "afresh  <- a commit may differ from what was shown",
    };
    let turns = match &rules.turns {
        Some(turns) => explain_turns(turns),
        None => format!("{}, if it can send a changing request", explain_turns(&Turns::User)),
    };
    let mut section = Section::new(Tone::Name, &format!("rules for {tool}"));
    section.add_field(Tone::Plain, "turns", &[turns]);
    section.add_field(Tone::Plain, "commit", &[commit.to_owned()]);
    section
}

pub(super) fn describe_rule_widening(widening: &RuleWidening) -> String {
    match widening {
        RuleWidening::CommitsAfresh { tool } => {
            format!("{tool} commits afresh  <- a commit may differ from what was shown")
        }
        RuleWidening::TakesOtherTurns { tool, turns } => {
            format!("{tool} takes other turns: {}", explain_turns(turns))
        }
    }
}

fn explain_turns(turns: &Turns) -> String {
    let meaning = match turns {
        Turns::User => "one call at a time for each user".to_owned(),
        Turns::Argument(name) => format!("one call at a time for each `{name}`"),
        Turns::All => "one call of this tool at a time".to_owned(),
        Turns::None => "any number of calls at once".to_owned(),
    };
    format!("{turns}  <- {meaning}")
}
