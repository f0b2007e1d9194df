//! `synsema tools serve`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Map, Value};
use synsema_bytecode::escape::visible;
use synsema_toolbox::{
    Authentication, HttpError, Identity, McpHttpServer, SignedServer, StdioServer, TokenSettings,
};

use super::ToolsFlags;
use super::operating::OperatingFlags;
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
    #[arg(long, value_name = "ADDR", group = "listener", requires_all = ["url", "secret_env"])]
    http: Option<SocketAddr>,
    /// Speak MCP over HTTP at this address, to many users
    #[arg(long, value_name = "ADDR", group = "listener", requires_all = ["url", "users"])]
    mcp_http: Option<SocketAddr>,
    /// The public URL: what Lampson signs, or the MCP endpoint and the audience of its tokens
    #[arg(long, value_name = "URL", requires = "listener")]
    url: Option<String>,
    /// The variable that holds the secret which Lampson's calls are signed with
    #[arg(long, value_name = "NAME", requires = "http", conflicts_with = "mcp_http")]
    secret_env: Option<String>,
    #[command(flatten)]
    wall: WallFlag,
    #[command(flatten)]
    users: UserFlags,
    #[command(flatten)]
    operating: OperatingFlags,
}

#[derive(Args)]
#[command(next_help_heading = "With --mcp-http")]
struct UserFlags {
    /// Accept the tokens of this issuer, whose keys are found by discovery
    #[arg(long, value_name = "URL", group = "users", requires = "mcp_http", conflicts_with_all = ["ctx", "http"])]
    issuer: Option<String>,
    /// Take the issuer's keys from this JSON Web Key Set instead
    #[arg(long, value_name = "FILE", requires = "issuer", conflicts_with = "no_auth")]
    jwks: Option<PathBuf>,
    /// The claim that names a token's user [default: sub]
    #[arg(long, value_name = "NAME", requires = "issuer", conflicts_with = "no_auth")]
    user_claim: Option<String>,
    /// The claim that lists the user's groups [default: groups]
    #[arg(long, value_name = "NAME", requires = "issuer", conflicts_with = "no_auth")]
    groups_claim: Option<String>,
    /// Let web pages at this origin send requests; may be repeated
    #[arg(long, value_name = "ORIGIN", requires = "mcp_http", conflicts_with = "http")]
    allow_origin: Vec<String>,
    /// Ask for no token, and act as `--as` and `--ctx` say; only on loopback, for trying it out
    #[arg(long, group = "users", requires = "mcp_http", conflicts_with = "http")]
    no_auth: bool,
}

impl Serve {
    pub(super) fn execute(mut self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let calls = flags.toolbox_for_server(&self.wall)?.calls();
        serde_json::from_str::<Map<String, Value>>(&self.ctx)
            .map_err(|fault| Failure::Usage(format!("`--ctx` must be a JSON object: {fault}")))?;
        let has_one_user = self.http.is_none() && self.users.issuer.is_none();
        let caller = match self.caller.take() {
            Some(name) => Identity::Named(name),
            None if has_one_user => Identity::Unnamed,
            None => Identity::FromCtx,
        };

        let operations = self.operating.into_operations();

        // Each listener requires the flags that it uses.
        let url = self.url.unwrap_or_default();
        if let Some(address) = self.http {
            let secret_variable = self.secret_env.unwrap_or_default();
            let mut server = SignedServer::new(calls, address, url, secret_variable);
            server.caller = caller;
            server.operations = operations;
            server.serve(tell).map_err(failure)?;
        } else if let Some(address) = self.mcp_http {
            let authentication = self.users.authentication(self.ctx);
            let mut server = McpHttpServer::new(calls, address, url, authentication);
            server.caller = caller;
            server.operations = operations;
            server.allowed_origins = self.users.allow_origin;
            server.serve(tell).map_err(failure)?;
        } else {
            let mut server = StdioServer::new(calls);
            server.caller = caller;
            server.ctx = self.ctx;
            server.operations = operations;
            server.serve().map_err(|fault| Failure::Refused(format!("cannot serve: {fault}")))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl UserFlags {
    fn authentication(&self, ctx: String) -> Authentication {
        let Some(issuer) = &self.issuer else { return Authentication::None { ctx } };
        let mut tokens = TokenSettings::new(issuer.clone());
        tokens.key_file.clone_from(&self.jwks);
        tokens.user_claim = self.user_claim.clone().unwrap_or(tokens.user_claim);
        tokens.groups_claim = self.groups_claim.clone().unwrap_or(tokens.groups_claim);
        Authentication::Tokens(tokens)
    }
}

pub(super) fn failure(error: HttpError) -> Failure {
    match error {
        HttpError::System(..) | HttpError::Store(_) | HttpError::Thread(_) => {
            Failure::Refused(error.to_string())
        }
        _ => Failure::Usage(error.to_string()),
    }
}

pub(super) fn tell(line: &str) {
    // The calls matter more than a message that cannot be written.
    _ = writeln!(io::stderr(), "{}", visible(line));
}
