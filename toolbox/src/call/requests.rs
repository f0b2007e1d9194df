//! Holding the requests that a worker reports to its tool's `requests` and `reads`.
//!
//! Invariant: where the policy has such rules, a request is given leave as a step only if it was
//! announced with its path, and each announcement is good for one step.

use synsema_bytecode::capability::RequestRules;
use synsema_runtime::Step;
use synsema_runtime::internal::AnnouncedRequest;

pub(super) struct RequestJudge<'a> {
    rules: &'a RequestRules,
    /// The steps whose requests have passed the rules, and which have not been asked for yet.
    announced: Vec<Step>,
    /// The last read that has passed them. It is asked for as a step too, if it is held as a way out.
    last_read: Option<Step>,
}

impl<'a> RequestJudge<'a> {
    pub(super) fn new(rules: &'a RequestRules) -> Self {
        Self { rules, announced: Vec::new(), last_read: None }
    }

    /// Whether the rules allow a request, and agree with the worker on whether it is a read.
    pub(super) fn allow(&mut self, request: &AnnouncedRequest) -> bool {
        let AnnouncedRequest { line, is_read } = request;
        if !self.rules.allows(line) || self.rules.is_read(line) != *is_read {
            return false;
        }
        if *is_read {
            self.last_read = Some(Step::of_request(line));
        } else {
            self.announced.push(Step::of_request(line));
        }
        true
    }

    /// Whether the rules allow a read that is held as a step. That uses up its announcement.
    pub(super) fn allow_held_read(&mut self, step: &Step) -> bool {
        if !matches!(step, Step::Request { .. }) || !self.rules.has_patterns() {
            return true;
        }
        self.last_read.take().as_ref() == Some(step)
    }

    /// Whether the rules allow a step. That uses up its announcement.
    pub(super) fn allow_step(&mut self, step: &Step) -> bool {
        if !matches!(step, Step::Request { .. }) || !self.rules.has_patterns() {
            return true;
        }
        let Some(position) = self.announced.iter().position(|announced| announced == step) else {
            return false;
        };
        self.announced.swap_remove(position);
        true
    }
}
