//! `synsema tools serve`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Map, Value};
use synsema_bytecode::escape::visible;
use synsema_toolbox::{HttpError, Identity, SignedServer, StdioServer};

use super::ToolsFlags;
use crate::commands::wall_flag::WallFlag;
use crate::failure::Failure;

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
    #[command(flatten)]
    wall: WallFlag,
}

impl Serve {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let calls = flags.toolbox_for_calls(&self.wall)?.calls();
        if let (Some(address), Some(url), Some(secret_variable)) =
            (self.http, self.url, self.secret_env)
        {
            let mut server = SignedServer::new(calls, address, url, secret_variable);
            server.caller = self.caller.map_or(Identity::FromCtx, Identity::Named);
            serve_signed_calls(server)?;
        } else {
            let mut server = StdioServer::new(calls);
            server.caller = self.caller.map_or(Identity::Unnamed, Identity::Named);
            server.ctx = self.ctx;
            serve_mcp(server)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn serve_signed_calls(server: SignedServer) -> Result<(), Failure> {
    server.serve(tell).map_err(|error| match error {
        HttpError::NoSecret(_) | HttpError::BadUrl(_) => Failure::Usage(error.to_string()),
        _ => Failure::Refused(error.to_string()),
    })
}

fn serve_mcp(server: StdioServer) -> Result<(), Failure> {
    serde_json::from_str::<Map<String, Value>>(&server.ctx)
        .map_err(|fault| Failure::Usage(format!("`--ctx` must be a JSON object: {fault}")))?;
    // The server starts all the same, since an approval can put this right while it runs.
    if let Err(refusal) = server.calls.offer(&server.caller) {
        tell(&format!("warning: no tool is offered: {refusal}"));
    }
    server.serve().map_err(|fault| Failure::Refused(format!("cannot serve: {fault}")))
}

fn tell(line: &str) {
    // The calls matter more than a message that cannot be written.
    _ = writeln!(io::stderr(), "{}", visible(line));
}
