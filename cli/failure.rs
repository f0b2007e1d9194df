//! Why a command could not do its job.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use crate::render;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The command line asks for something that cannot be done.
    Usage(String),
    /// A file cannot be read.
    Unreadable(String),
    /// What was asked for is not allowed, or the toolbox cannot be worked on.
    Refused(String),
    /// The result cannot be written.
    Output(io::Error),
}

impl Failure {
    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::Unreadable(cannot_read(path, cause))
    }

    /// Tells the user, and gives the status to end with.
    pub(crate) fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Usage(message) => (2, message),
            Self::Unreadable(message) | Self::Refused(message) => (1, message),
            // The reader has all that it wanted, as with `| head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::FAILURE;
            }
            Self::Output(error) => (1, format!("cannot write the output: {error}")),
        };
        // If standard error is gone too, the status is all that is left to say it.
        _ = writeln!(io::stderr(), "{}", render::command_error(&message));
        ExitCode::from(status)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<synsema_toolbox::Error> for Failure {
    fn from(error: synsema_toolbox::Error) -> Self {
        use synsema_toolbox::Error::{BadStore, UnnamedToolbox};
        match error {
            BadStore(_) | UnnamedToolbox => Self::Usage(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}

impl From<synsema_toolbox::Refusal> for Failure {
    fn from(refusal: synsema_toolbox::Refusal) -> Self {
        Self::Refused(refusal.to_string())
    }
}

pub(crate) fn cannot_read(path: &Path, cause: impl Display) -> String {
    let mut message = format!("cannot read {}: {cause}", path.display());
    if path.starts_with("~") {
        message.push_str("; no shell has expanded its `~`, so write the whole path");
    }
    message
}
