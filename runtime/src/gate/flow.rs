//! Keeping private data in: what a run reads, and where it sends.
//!
//! Invariant: the supervisor has heard of a private read before it is made. It is asked afresh before each
//! way out that would not otherwise be a step, since another call may have read meanwhile.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{FlowRules, Use};

use super::files::Files;
use super::supervision::refusal;
use super::{Gate, Step};
use crate::error::Result;

/// A run's first use of a place that one rule makes private.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PrivateUse {
    /// The use, spelt as `file_read("data/a.json")`.
    pub text: String,
    /// The rule, spelt likewise.
    pub rule: String,
}

/// Something that is about to go to a place where private data may not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WayOut {
    /// The step that it becomes if it is held.
    pub step: Step,
    /// Whether it is meant to change nothing.
    pub is_read: bool,
    /// Whether it can be described without being sent. If not, no person can be asked.
    pub can_wait: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    /// The host's rules, with the places where their paths lead.
    rules: OnceCell<FlowRules>,
    /// The rules whose first use has been told.
    reported: RefCell<HashSet<String>>,
}

impl Gate {
    /// The rules, if anything is private.
    pub(super) fn flow_rules(&self) -> Option<&FlowRules> {
        if !self.host.flow_rules.is_active() {
            return None;
        }
        Some(self.flow.rules.get_or_init(|| {
            let resolve = |prefix: &_| Files::new(self, "flow").ok()?.destination(prefix);
            self.host.flow_rules.clone().with_destinations(resolve)
        }))
    }

    /// Tells the supervisor of a use that is about to read, if its place is private.
    pub(super) fn note_if_private(&self, wanted: &Use) -> Result<()> {
        let Some(rules) = self.flow_rules() else { return Ok(()) };
        let Some(supervisor) = &self.host.supervisor else { return Ok(()) };
        let place = wanted.to_grant();
        let Some(rule) = rules.sources().find(|rule| rule.covers_place(&place)) else {
            return Ok(());
        };
        let rule = rule.to_string();
        let is_first = self.flow.reported.borrow_mut().insert(rule.clone());
        if !is_first {
            return Ok(());
        }
        supervisor.hear_private_use(PrivateUse { text: wanted.to_string(), rule }).map_err(refusal)
    }

    /// Whether a step goes to a place where private data may not.
    pub(super) fn is_way_out(&self, step: &Step) -> bool {
        let Some(rules) = self.flow_rules() else { return false };
        if let Step::Spend { .. } = step {
            return false;
        }
        let place = step.to_use(self.anchors()).to_grant();
        let Some(path) = place.fixed_path() else { return rules.is_way_out(&place) };
        // A database's file is judged where it really is.
        match Files::new(self, "flow").ok().and_then(|files| files.destination(&path)) {
            Some(real) => {
                rules.is_way_out(&Use::path(place.capability(), &real, self.anchors()).to_grant())
            }
            None => true,
        }
    }

    /// Whether something must wait for a person, because it could carry private data out.
    pub(super) fn is_held(&self, way_out: WayOut) -> Result<bool> {
        match &self.host.supervisor {
            Some(supervisor) if self.is_way_out(&way_out.step) => {
                supervisor.holds(way_out).map_err(refusal)
            }
            _ => Ok(false),
        }
    }
}
