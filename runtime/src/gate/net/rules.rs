//! The host's rules for requests, which go by method and path where a grant goes by host.
//!
//! Invariant: the path that is matched is the one that is sent. No redirect is followed, so a program
//! that follows one makes a new request, which is judged in its turn.

use synsema_bytecode::capability::{Capability, RequestLine, Use};

use super::Request;
use crate::error::Result;
use crate::gate::audit::Origin;
use crate::gate::permit::source;
use crate::gate::{Gate, Step};

const REASON: &str = "it is outside the policy's `requests`";

/// A model may choose the path, and a denial goes into the log.
const MAX_SHOWN_PATH_CHARACTERS: usize = 200;

impl Gate {
    /// Fails unless the rules allow a request to a host that is granted.
    pub(super) fn check_request_rules(&self, builtin: &str, request: &Request) -> Result<()> {
        let rules = &self.host.request_rules;
        if rules.allowed.is_none() {
            return Ok(());
        }
        let line = request.line();
        if rules.allows(&line) {
            return self.tell_request(line);
        }

        let wanted = Use::net(&request.endpoint());
        let RequestLine { method, path, .. } = request.redacted().line();
        let denied = format!("{wanted} for {method} {path:.MAX_SHOWN_PATH_CHARACTERS$}");
        self.record(Origin::Program, source(builtin), &wanted, Err(&REASON))?;
        self.tell_verdict_on(Capability::Net, &denied, false)?;
        fail!("Capability not granted: {denied} — {REASON}")
    }

    /// The irreversible step that a request is, unless it changes nothing.
    pub(super) fn step_of(&self, request: &Request) -> Option<Step> {
        let line = request.line();
        if self.host.request_rules.is_read(&line) {
            return None;
        }
        Some(Step::Request { method: line.method, host: line.host, port: line.port })
    }
}
