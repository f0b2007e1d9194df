//! The variables of a command.
//!
//! Invariant: beyond the few that say where and how it runs, a command inherits only what the
//! program could read with `env`, and nothing from the env file.

use std::env;
use std::ffi::OsString;

use synsema_bytecode::capability::{Capability, Grant, Use};
use synsema_bytecode::escape::visible;

use crate::error::Result;
use crate::gate::{Gate, Variables};

/// Whether a command inherits this variable with no `env` grant, unless it is a secret.
pub fn is_inherited_by_commands(name: &str) -> bool {
    matches!(name, "PATH" | "HOME" | "LANG" | "TZ" | "TMPDIR") || name.starts_with("LC_")
}

/// Whether it can make any program load other code, and so turn one command into any other.
fn is_loader_variable(name: &str) -> bool {
    name.starts_with("LD_") || name.starts_with("DYLD_") || name == "GCONV_PATH"
}

impl Gate {
    pub(super) fn inherited_variables(&self) -> Vec<(OsString, OsString)> {
        let mut variables: Vec<(OsString, OsString)> = match &self.host.variables {
            Variables::Process => env::vars_os().collect(),
            Variables::Given(given) => {
                given.iter().map(|(name, value)| (name.into(), value.into())).collect()
            }
        };
        // No grant can name a variable whose name is not text.
        variables.retain(|(name, _)| name.to_str().is_some_and(|name| self.is_inherited(name)));
        variables
    }

    fn is_inherited(&self, name: &str) -> bool {
        // A command could print a secret's value, and the program would read that as plain text.
        let is_secret = self.ceiling.covers(&Use::name(Capability::Secret, name));
        if is_inherited_by_commands(name) && !is_secret {
            return true;
        }
        self.allows(&Use::name(Capability::Env, name))
    }

    /// Judges the variables that the program sets.
    pub(super) fn check_variables(&self, variables: &[(String, String)]) -> Result<()> {
        for (name, _) in variables {
            let shown = visible(name);
            // The system ends a name at its first `=`, so such a name would set another variable.
            if name.is_empty() || name.contains('=') {
                fail!("run: a variable's name cannot be empty or hold `=`, got '{shown}'");
            }
            if is_loader_variable(name) && !self.allows_any_command() {
                fail!("run: '{shown}' can load other code, so it needs a grant of every command");
            }
        }
        Ok(())
    }

    fn allows_any_command(&self) -> bool {
        let covers_any_command = |grant: &Grant| {
            let is_unbounded = matches!(grant.scope(), None | Some("*"));
            grant.capability() == Capability::Exec && is_unbounded
        };
        self.every_layer(Capability::Exec).all(|grants| grants.iter().any(covers_any_command))
    }
}
