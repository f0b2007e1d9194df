//! Variables: a test's first, then the host's, then the env file's.
//!
//! Invariant: a name is judged before it is looked up, so a denial does not tell whether it is set.

use std::io::ErrorKind;
use std::path::PathBuf;

use synsema_bytecode::capability::{Capability, Use};
use synsema_bytecode::escape::visible;

use super::env_file::{self, Entries};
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
        let from_file = self.env_file().get(name).cloned();
        self.fixed_variable(name).or_else(|| self.host.variables.get(name)).or(from_file)
    }

    /// The env file, which is read when it is first needed.
    pub(super) fn env_file(&mut self) -> &Entries {
        let entries = self.env_file.take().unwrap_or_else(|| self.read_env_file());
        self.env_file.insert(entries)
    }

    fn read_env_file(&mut self) -> Entries {
        let (path, is_optional) = match &self.host.env_file {
            EnvFile::Default => (PathBuf::from(".env"), true),
            EnvFile::Named(path) => (path.clone(), false),
            EnvFile::Off => return Entries::new(),
        };
        let name = path.display();
        match std::fs::read(self.host.working_directory.join(&path)) {
            Ok(bytes) => env_file::parse(&String::from_utf8_lossy(&bytes), |line| {
                // The line may hold a secret, so it is not quoted.
                self.warn(&format!("{name}:{line}: skipped a line that is not `KEY=value`"));
            }),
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
