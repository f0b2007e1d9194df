//! `synsema tools console`

use std::io::{self, Write};
use std::net::SocketAddr;
use std::process::ExitCode;

use clap::Args;
use synsema_console::{Console, OpenIdSettings};

use super::ToolsFlags;
use super::serve::{failure, tell};
use crate::commands::wall_flag::WallFlag;
use crate::failure::Failure;

#[derive(Args)]
#[command(after_help = "Examples:\n  synsema tools console\n  \
    synsema tools console --listen 127.0.0.1:8760 --url https://console.shop.example \
    --issuer https://login.shop.example --client-id console")]
pub(super) struct OpenConsole {
    /// Where to listen; only on loopback unless people sign in [default: 127.0.0.1 and a free port]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,

    #[command(flatten)]
    wall: WallFlag,

    #[command(flatten)]
    sign_in: SignInFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Signing in")]
struct SignInFlags {
    /// Let people sign in at this OpenID provider, instead of printing a link
    #[arg(long, value_name = "URL", requires_all = ["listen", "url", "client_id"])]
    issuer: Option<String>,

    /// The console's public URL; the provider sends people back to its /callback
    #[arg(long, value_name = "URL", requires = "issuer")]
    url: Option<String>,

    /// The console's name at the provider
    #[arg(long, value_name = "ID", requires = "issuer")]
    client_id: Option<String>,

    /// The variable that holds the console's secret at the provider
    #[arg(long, value_name = "NAME", requires = "issuer")]
    client_secret_env: Option<String>,

    /// The claim that lists a person's groups [default: groups]
    #[arg(long, value_name = "NAME", requires = "issuer")]
    groups_claim: Option<String>,

    /// Offer the JSON routes, to tokens that were issued to this client
    #[arg(long, value_name = "ID", requires = "issuer")]
    api_client: Option<String>,
}

impl OpenConsole {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let address = self.listen.unwrap_or(SocketAddr::from(([127, 0, 0, 1], 0)));
        let mut console = Console::new(flags.toolbox_for_calls(&self.wall)?, address);
        console.open_id = self.sign_in.into_settings();
        let show_link =
            |link: &str| writeln!(io::stdout(), "Open this link, which works once: {link}");
        console.serve(show_link, tell).map_err(failure)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl SignInFlags {
    fn into_settings(self) -> Option<OpenIdSettings> {
        let mut settings = OpenIdSettings::new(self.url?, self.issuer?, self.client_id?);
        settings.secret_variable = self.client_secret_env;
        settings.api_client = self.api_client;
        if let Some(claim) = self.groups_claim {
            settings.tokens.groups_claim = claim;
        }
        Some(settings)
    }
}
