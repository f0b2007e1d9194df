//! `synsema tools review`

use std::io;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use synsema_toolbox::Base;

use super::ToolsFlags;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools review --base origin/main --format markdown")]
pub(super) struct Review {
    /// Compare with this Git revision, or this folder if it starts with `/`, `./` or `../` [default: the last approval]
    #[arg(long, value_name = "REF|DIR")]
    base: Option<String>,

    /// How to print it
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,

    /// Fail if any tool or caller may do more than before
    #[arg(long)]
    deny_widening: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// As `tools approve` shows it
    Text,
    /// For a comment on a pull request
    Markdown,
    /// One JSON object
    Json,
}

impl Review {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let base = self.base.as_deref().map(Base::from);
        let comparison = flags.toolbox()?.admin().compare(base.as_ref())?;
        let review = comparison.review();

        let mut out = io::stdout().lock();
        match if flags.json { Format::Json } else { self.format } {
            Format::Text => render::report(&mut out, &review.report())?,
            Format::Markdown => render::markdown(&mut out, &review.report())?,
            Format::Json => render::json(&mut out, &review.to_json())?,
        }
        Ok(ExitCode::from(u8::from(self.deny_widening && review.has_widened())))
    }
}
