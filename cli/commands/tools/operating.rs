//! The flags by which any server is watched, and tells the application of changes.

use std::net::SocketAddr;

use clap::{Args, ValueEnum};
use synsema_toolbox::{LogFormat, NoticeSettings, Operations};

#[derive(Args)]
#[command(next_help_heading = "In production")]
pub(super) struct OperatingFlags {
    /// Answer /healthz, /readyz and /metrics at this address
    #[arg(long, value_name = "ADDR")]
    ops: Option<SocketAddr>,
    /// The form of the lines on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
    /// Post a notice to this URL when a plan's state changes, or the toolbox stops or is ready
    #[arg(long, value_name = "URL", requires = "notify_secret_env")]
    notify: Option<String>,
    /// The variable that holds the secret which notices are signed with
    #[arg(long, value_name = "NAME", requires = "notify")]
    notify_secret_env: Option<String>,
    /// The URL of `tools console`; the answer to a call that waits then links to its plan's page
    #[arg(long, value_name = "URL")]
    console_url: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Messages, and what tools print
    Text,
    /// One object for each request and each message
    Json,
}

impl OperatingFlags {
    pub(super) fn into_operations(self) -> Operations {
        let mut operations = Operations::default();
        operations.probe_address = self.ops;
        operations.console_url = self.console_url;
        operations.log_format = match self.log_format {
            Format::Text => LogFormat::Text,
            Format::Json => LogFormat::Json,
        };
        if let (Some(url), Some(secret_variable)) = (self.notify, self.notify_secret_env) {
            operations.notices = Some(NoticeSettings::new(url, secret_variable));
        }
        operations
    }
}
