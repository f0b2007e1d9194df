//! Variables: a test's first, then the host's, then the env file's.
//!
//! Invariant: a name is judged before it is looked up, so a denial does not tell whether it is set.

use std::io::ErrorKind;
use std::path::PathBuf;

use synsema_bytecode::capability::{Capability, Use};
use synsema_bytecode::escape::visible;

use super::env_file::{self, Entries};
use super::host::UNEXPANDED_TILDE;
use super::{EnvFile, Gate};
use crate::error::{Error, Result};

impl Gate {
    /// A variable's value, if it is set.
    pub(crate) fn variable(&mut self, name: &str) -> Result<Option<String>> {
        self.permit("env", &Use::name(Capability::Env, name))?;
        Ok(self.look_up(name))
    }

    pub(crate) fn undefined_variable(builtin: &str, name: &str) -> Error {
        let name = visible(name);
        Error::new(format!("{builtin}: '{name}' is not defined; set it, or give a default"))
    }

    /// The value of a variable that the caller has judged.
    pub(super) fn look_up(&mut self, name: &str) -> Option<String> {
        // Read even if another source has the name, so that its warnings do not depend on that.
        let from_file = self.env_file().get(name).cloned();
        if let Some(from_test) = self.fixed_variable(name) {
            return Some(from_test);
        }
        self.host.variables.get(name).or(from_file)
    }

    /// The env file, which is read when it is first needed.
    pub(super) fn env_file(&mut self) -> &Entries {
        let entries = match self.env_file.take() {
            Some(entries) => entries,
            None => self.read_env_file(),
        };
        self.env_file.insert(entries)
    }

    fn read_env_file(&mut self) -> Entries {
        let path = match &self.host.env_file {
            EnvFile::Default => PathBuf::from(".env"),
            EnvFile::Named(path) => path.clone(),
            EnvFile::Off => return Entries::new(),
        };
        let is_optional = self.host.env_file == EnvFile::Default;
        let name = path.display();
        match std::fs::read(self.host.working_directory.join(&path)) {
            Ok(bytes) => env_file::parse(&bytes, |line, warning| {
                self.warn(&format!("{name}:{line}: {warning}"));
            }),
            Err(fault)
                if fault.kind() == ErrorKind::NotFound && name.to_string().starts_with('~') =>
            {
                self.warn(&format!("cannot read the env file {name}: {UNEXPANDED_TILDE}"));
                Entries::new()
            }
            Err(fault) => {
                // Python's virtual environments are often folders called `.env`.
                let is_absent =
                    matches!(fault.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory);
                if !(is_optional && is_absent) {
                    self.warn(&format!("cannot read the env file {name}: {fault}"));
                }
                Entries::new()
            }
        }
    }
}

/// What `env(name, default)` stands for in the scope of a `require` line.
pub(super) fn value_or_default(
    name: &str,
    value: Option<String>,
    default: Option<&str>,
) -> Result<String> {
    match (value, default) {
        (Some(value), _) => Ok(value),
        (None, Some(default)) => Ok(default.to_owned()),
        (None, None) => Err(Gate::undefined_variable("env", name)),
    }
}
