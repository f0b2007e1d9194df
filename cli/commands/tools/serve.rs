//! `synsema tools serve`

use std::net::SocketAddr;
use std::process::ExitCode;

use clap::Args;

use super::ToolsFlags;
use crate::failure::Failure;

/// Offer the approved tools to an agent: by MCP on standard input and output, or over HTTP
#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools serve --as support \
    --ctx '{\"from\": {\"id\": \"c-ana\"}}'")]
pub(super) struct Serve {
    /// The caller in `policy.toml` whose rights the agent has
    #[arg(long = "as", value_name = "CALLER")]
    caller: Option<String>,
    /// What the application says of every call over MCP, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}", conflicts_with = "http")]
    ctx: String,
    /// Answer Lampson's signed calls at this address, instead of speaking MCP
    #[arg(long, value_name = "ADDR", requires_all = ["url", "secret_env"])]
    http: Option<SocketAddr>,
    /// The URL that Lampson sends its calls to, and signs
    #[arg(long, value_name = "URL", requires = "http")]
    url: Option<String>,
    /// The variable that holds the secret which the calls are signed with
    #[arg(long, value_name = "NAME", requires = "http")]
    secret_env: Option<String>,
}

impl Serve {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        flags.toolbox()?;
        if self.http.is_some() {
            return Err(Failure::Usage("this toolchain does not serve HTTP".to_owned()));
        }

        Err(Failure::Usage("this toolchain does not serve MCP".to_owned()))
    }
}
