//! `synsema tools serve`

use std::env;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Map, Value};
use synsema_bytecode::escape::visible;
use synsema_toolbox::{HttpSettings, Identity, McpServer};

use super::{ToolsFlags, serve_http};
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
}

impl Serve {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let worker =
            env::current_exe().map_err(|it| Failure::unreadable(Path::new("synsema"), it))?;
        if let (Some(address), Some(url), Some(secret_variable)) =
            (self.http, self.url, self.secret_env)
        {
            let mut settings = HttpSettings::new(address, url, secret_variable, worker);
            settings.caller = self.caller.map_or(Identity::FromCtx, Identity::Named);
            return serve_http::serve(&toolbox, settings);
        }

        let mut server = McpServer::new(toolbox, worker);
        server.caller = self.caller.map_or(Identity::Unnamed, Identity::Named);
        server.ctx = self.ctx;
        serve_mcp(server)
    }
}

fn serve_mcp(server: McpServer) -> Result<ExitCode, Failure> {
    serde_json::from_str::<Map<String, Value>>(&server.ctx)
        .map_err(|fault| Failure::Usage(format!("`--ctx` must be a JSON object: {fault}")))?;
    // The server starts all the same, since an approval can put this right while it runs.
    if let Err(refusal) = server.toolbox.offer(&server.caller) {
        _ = writeln!(
            io::stderr(),
            "warning: no tool is offered: {}",
            visible(&refusal.to_string())
        );
    }
    server.serve().map_err(|fault| Failure::Refused(format!("cannot serve: {fault}")))?;
    Ok(ExitCode::SUCCESS)
}
