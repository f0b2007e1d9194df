//! A policy in a reviewer's words.

use crate::approval::routes::CallerRoutes;
use crate::approval::{Section, Tone};
use crate::model::Rate;
use crate::policy::{
    Caller, CommitRule, Gain, Mode, PolicyWidening, RuleWidening, ToolRules, Turns,
    explain_approver, spell_grants, spell_patterns,
};

const WHOLE_CEILINGS: &str = "all that each of its tools can touch";
const READ_MEANING: &str = "taken to change nothing, so no person is asked";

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

    let users = if caller.groups.is_empty() {
        list_or(&caller.users, "none; only `--as` names it")
    } else {
        Vec::from_iter(caller.users.iter().cloned())
    };
    let rate = caller.rate.map(|rate| format!("{rate}  <- for each user, all tools together"));
    let mut section = Section::new(Tone::Name, &format!("caller {}", caller.name));
    for (label, values) in [
        ("users", users),
        ("groups", Vec::from_iter(caller.groups.iter().cloned())),
        ("tools", list_or(&caller.tools, "none")),
        ("grants", grants),
        ("masked", list_or(&caller.mask, "no field")),
        ("mode", vec![explain_mode(caller.mode).to_owned()]),
        ("unattended", unattended.collect()),
        ("rate", Vec::from_iter(rate)),
        ("private", spell_grants(&caller.private)),
        ("trusted", spell_grants(&caller.trusted)),
        ("approvers", caller.approvers.iter().map(|entry| explain_approver(entry)).collect()),
    ] {
        section.add_grants(Tone::Plain, label, &values);
    }
    section
}

pub(super) fn routes_section(found: &CallerRoutes) -> Section {
    let heading =
        format!("routes by which a model could carry data out, as caller {}", found.caller);
    let mut section = Section::new(Tone::Name, &heading);
    for (tone, label, is_guarded) in
        [(Tone::Safe, "guarded", true), (Tone::Caution, "unguarded", false)]
    {
        let routes = found.routes.iter().filter(|route| route.is_guarded == is_guarded);
        section.add_grants(tone, label, &Vec::from_iter(routes.map(ToString::to_string)));
    }
    section.add_grants(Tone::Plain, "to guard", found.remedy.as_slice());
    section
}

fn list_or<'a>(items: impl IntoIterator<Item = &'a String>, if_empty: &str) -> Vec<String> {
    let items: Vec<_> = items.into_iter().cloned().collect();
    if items.is_empty() { vec![if_empty.to_owned()] } else { items }
}

/// One line for each caller. A caller's widenings come together, and those of one key too.
pub(in crate::approval) fn describe_widenings(widenings: &[PolicyWidening]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut gains = Vec::new();
    for widening in widenings {
        match widening {
            PolicyWidening::Removed => {
                lines.push(
                    "the policy is removed: every call has every tool, unmasked and unattended"
                        .to_owned(),
                );
            }
            PolicyWidening::Caller(name, gain) => gains.push((name, gain)),
        }
    }
    for of_caller in gains.chunk_by(|one, next| one.0 == next.0) {
        let Some((name, _)) = of_caller.first() else { continue };
        let gains: Vec<_> = of_caller.iter().map(|&(_, gain)| gain).collect();
        let by_key = gains.chunk_by(|one, next| one.key() == next.key());
        let clauses: Vec<_> = by_key.filter_map(describe_gains).collect();
        lines.push(format!("caller {name} {}", clauses.join("; ")));
    }
    lines
}

/// The gains of one key.
fn describe_gains(gains: &[&Gain]) -> Option<String> {
    let items = gains.iter().map(|gain| match gain {
        Gain::Users(item)
        | Gain::Tool(item)
        | Gain::Grant(item)
        | Gain::Field(item)
        | Gain::Unattended(item) => item,
        Gain::WholeCeilings => WHOLE_CEILINGS,
        Gain::Mode(mode) => explain_mode(*mode),
    });
    let items = items.collect::<Vec<_>>().join(", ");
    let is_one = gains.len() == 1;

    Some(match gains.first()? {
        Gain::Users(_) => format!("gains the users {items}"),
        Gain::Tool(_) if is_one => format!("gains the tool {items}"),
        Gain::Tool(_) => format!("gains the tools {items}"),
        Gain::Grant(_) | Gain::WholeCeilings => format!("gains {items}"),
        Gain::Field(_) if is_one => format!("sees {items}, which was masked"),
        Gain::Field(_) => format!("sees {items}, which were masked"),
        Gain::Mode(_) => format!("gains the mode {items}"),
        Gain::Unattended(_) => format!("runs {items} with no person asked"),
    })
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
    if let Some(allowed) = &rules.requests.allowed {
        section.add_field(Tone::Plain, "requests", &list_or(&spell_patterns(allowed), "none"));
    }
    let reads = rules.requests.reads.iter().map(|read| format!("{read}  <- {READ_MEANING}"));
    section.add_field(Tone::Plain, "reads", &Vec::from_iter(reads));
    if let Some(rate) = rules.rate {
        section.add_field(Tone::Plain, "rate", &[format!("{rate}  <- for each user")]);
    }
    section
}

pub(in crate::approval) fn describe_rule_widening(widening: &RuleWidening) -> String {
    match widening {
        RuleWidening::CommitsAfresh { tool } => {
            format!("{tool} commits afresh  <- a commit may differ from what was shown")
        }
        RuleWidening::TakesOtherTurns { tool, turns } => {
            format!("{tool} takes other turns: {}", explain_turns(turns))
        }
        RuleWidening::SendsAnyRequest { tool } => {
            format!("{tool} loses its `requests`  <- it may send any request to its hosts")
        }
        RuleWidening::GainsRequests { tool, patterns } => {
            format!("{tool} may also send {}", spell_patterns(patterns).join(", "))
        }
        RuleWidening::GainsReads { tool, patterns } => {
            format!("{tool} reads with {}  <- {READ_MEANING}", spell_patterns(patterns).join(", "))
        }
        RuleWidening::RaisesToolRate { tool, old, new } => {
            format!("{tool} may be called {}", explain_raised_rate(*old, *new))
        }
        RuleWidening::RaisesCallerRate { caller, old, new } => {
            format!("caller {caller} may call {}", explain_raised_rate(*old, *new))
        }
        RuleWidening::DropsPrivate { caller, places } => {
            format!("caller {caller} no longer keeps {} private", places.join(", "))
        }
        RuleWidening::TrustsMore { caller, places, .. } => {
            format!("caller {caller} may send private data to {}", places.join(", "))
        }
        RuleWidening::GainsApprovers { caller, approvers } => {
            let approvers = Vec::from_iter(approvers.iter().map(|entry| explain_approver(entry)));
            format!("caller {caller} gains the approvers {}", approvers.join(", "))
        }
        RuleWidening::GainsGroups { caller, groups } => {
            format!("caller {caller} gains every user in {}", groups.join(", "))
        }
    }
}

fn explain_raised_rate(old: Rate, new: Option<Rate>) -> String {
    match new {
        Some(new) => format!("more often: {new}, and it was {old}"),
        None => format!("without limit, and it was {old}"),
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
