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
fn steers_the_loader(name: &str) -> bool {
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
        let is_secret = |name: &str| self.ceiling.covers(&Use::name(Capability::Secret, name));
        let is_inherited = |name: &str| {
            (is_inherited_by_commands(name) && !is_secret(name))
                || self.allows(&Use::name(Capability::Env, name))
        };
        variables.retain(|(name, _)| name.to_str().is_some_and(is_inherited));
        variables
    }

    /// Judges the variables that the program sets.
    pub(super) fn check_variables(&self, variables: &[(String, String)]) -> Result<()> {
        for (name, _) in variables {
            let shown = visible(name);
            if name.is_empty() || name.contains('=') {
                fail!("run: a variable's name cannot be empty or hold `=`, got '{shown}'");
            }
            if steers_the_loader(name) && !self.allows_any_command() {
                fail!("run: '{shown}' can load other code, so it needs a grant of every command");
            }
        }
        Ok(())
    }

    fn allows_any_command(&self) -> bool {
        let is_open = |grant: &Grant| {
            grant.capability() == Capability::Exec && grant.scope().is_none_or(|it| it == "*")
        };
        self.every_layer(Capability::Exec).all(|grants| grants.iter().any(is_open))
    }
}
