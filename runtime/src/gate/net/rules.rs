//! The host's rules for requests, which go by method and path where a grant goes by host.
//!
//! Invariant: the path that is matched is the one that is sent. No redirect is followed, so a program
//! that follows one makes a new request, which is judged in its turn.

use synsema_bytecode::capability::{Capability, RequestLine, Use};

use super::Request;
use crate::error::Result;
use crate::gate::audit::Origin;
use crate::gate::permit::source;
use crate::gate::{AnnouncedRequest, Gate, Step, WayOut};

const REASON: &str = "it is outside the policy's `requests`";

/// A model may choose the path, and a denial goes into the log.
const MAX_SHOWN_PATH_CHARACTERS: usize = 200;

impl Gate {
    /// Fails unless the rules allow a request to a host that is granted.
    pub(super) fn check_request_rules(&self, builtin: &str, request: &Request) -> Result<()> {
        if self.host.request_rules.allows(&request.line()) {
            return Ok(());
        }

        let wanted = Use::net(&request.endpoint());
        let RequestLine { method, path, .. } = request.redacted().line();
        let denied = format!("{wanted} for {method} {path:.MAX_SHOWN_PATH_CHARACTERS$}");
        self.record(Origin::Program, source(builtin), &wanted, Err(&REASON))?;
        self.tell_verdict_on(Capability::Net, &denied, false)?;
        fail!("Capability not granted: {denied} — {REASON}")
    }

    /// Makes a step of a request that changes nothing, if the supervisor holds it as a way out.
    pub(crate) fn hold_if_way_out(&self, request: &mut Request) -> Result<()> {
        if self.flow_rules().is_none() || self.is_step(request) {
            return Ok(());
        }
        // One that is not granted is about to be denied.
        if self.allows(&Use::net(&request.endpoint())) {
            let step = Step::of_request(&request.line());
            request.is_held = self.is_held(WayOut { step, is_read: true, can_wait: true })?;
        }
        Ok(())
    }

    /// Whether sending a request is an irreversible step.
    pub(crate) fn is_step(&self, request: &Request) -> bool {
        request.is_held || !self.host.request_rules.is_read(&request.line())
    }

    /// Asks the supervisor's leave for a request, as an irreversible step unless it changes nothing
    /// and is not held.
    pub(super) fn ask_to_send(&self, request: &Request) -> Result<()> {
        let rules = &self.host.request_rules;
        let line = request.line();
        let step = Step::of_request(&line);
        let is_read = rules.is_read(&line);
        // A step has no path, so alone it is not enough to apply the rules again.
        if rules.has_patterns() {
            self.tell_request(AnnouncedRequest { line, is_read })?;
        }
        if is_read && !request.is_held {
            return Ok(());
        }
        self.ask_to_take(step, || request.describe())
    }
}
