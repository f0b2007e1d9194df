//! `synsema tools serve --http`

use std::io::{self, Write};
use std::process::ExitCode;

use synsema_bytecode::escape::visible;
use synsema_toolbox::{HttpError, HttpSettings, Toolbox};

use crate::failure::Failure;

pub(super) fn serve(toolbox: &Toolbox, settings: HttpSettings) -> Result<ExitCode, Failure> {
    toolbox.serve_http(settings, tell).map_err(|error| match error {
        HttpError::NoSecret(_) | HttpError::BadUrl(_) => Failure::Usage(error.to_string()),
        _ => Failure::Refused(error.to_string()),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn tell(line: &str) {
    // The calls matter more than a message that cannot be written.
    _ = writeln!(io::stderr(), "{}", visible(line));
}
