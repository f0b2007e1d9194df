//! The host of a toolbox's tests.
//!
//! Invariant: tests run code that nobody has approved, so their host lends nothing real: no
//! variable, no file outside the toolbox, no lasting write and no request.

use std::path::Path;

use synsema_runtime::{Event, Host, Protection, Supervisor};

use super::Protected;

pub(crate) fn rehearsal_host(protected: Protected) -> Host {
    let mut host = Host::new(&protected.toolbox);
    host.supervisor = Some(Box::new(Rehearsal(protected)));
    host
}

/// Protects what a call's supervisor does, and neither records nor applies anything.
struct Rehearsal(Protected);

impl Supervisor for Rehearsal {
    fn protection(&self, path: &Path) -> Protection {
        self.0.protection(path)
    }

    fn hear(&self, event: Event) -> Result<(), String> {
        match event {
            Event::Used(_) | Event::Denied(_) | Event::Reveal(_) | Event::Spend(_) => Ok(()),
            Event::Read(_) | Event::Outline(_) => Ok(()),
            Event::Step(..) | Event::Changes(_) => {
                Err("a test cannot take a step that cannot be undone".to_owned())
            }
        }
    }

    fn is_rehearsal(&self) -> bool {
        true
    }
}
