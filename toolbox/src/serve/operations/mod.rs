//! What every server does for its operator and its application: a log, probes, metrics and notices.
//!
//! Invariant: each of these has threads of its own, so that no call waits for any of them.

mod lines;
mod metrics;
mod notices;
mod probes;
mod request;
mod webhook;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(super) use lines::OperatorLog;
pub(super) use lines::Writer;
use metrics::Metrics;
use probes::Probes;
pub(super) use request::RequestReport;
use tokio::sync::watch;
use webhook::Webhook;

use super::http::{HttpError, base_url};
use super::limits::MAX_RUNNING_CALLS;
use crate::call::ServerTerms;
use crate::model::Slots;
use crate::toolbox::Calls;

/// How a server is watched, and whom it tells of changes. The default does neither.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Operations {
    /// Where to answer `/healthz`, `/readyz` and `/metrics`.
    pub probe_address: Option<SocketAddr>,
    /// The form of the lines for the operator.
    pub log_format: LogFormat,
    /// Where to send notices.
    pub notices: Option<NoticeSettings>,
    /// The console's URL. With one, the answer to a call that waits links to its plan's page.
    pub console_url: Option<String>,
}

/// The form of a server's lines for the operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormat {
    /// Messages, and what tools print.
    #[default]
    Text,
    /// One object for each message and each request. What tools print is left out.
    Json,
}

/// The application's endpoint for notices, which are signed as Standard Webhooks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NoticeSettings {
    /// Where to post them.
    pub url: String,
    /// The variable that holds the secret. No tool is given it.
    pub secret_variable: String,
}

impl NoticeSettings {
    /// Settings with this URL and variable.
    pub fn new(url: String, secret_variable: String) -> Self {
        Self { url, secret_variable }
    }
}

/// One server's operations. Dropping it stops them, and waits briefly for the last lines to be written.
pub(super) struct Operator {
    calls: Calls,
    log: OperatorLog,
    probes: Option<(TcpListener, Arc<Metrics>)>,
    webhook: Option<Webhook>,
    console_url: Option<String>,
    is_stopping: Arc<AtomicBool>,
    /// Nothing is sent. The threads stop when this is dropped.
    running: watch::Sender<()>,
    _writer: Writer,
}

impl Operator {
    /// Checks the settings, and binds the probes' address. `tell` writes one line, and may block.
    pub(super) fn new(
        calls: &Calls,
        operations: &Operations,
        tell: fn(&str),
    ) -> Result<Self, HttpError> {
        let console_url = operations.console_url.as_deref().map(base_url).transpose()?;
        let mut probes = None;
        if let Some(address) = operations.probe_address {
            let failed = |cause| HttpError::System(address, cause);
            let metrics = Metrics::new().map_err(io::Error::other).map_err(failed)?;
            probes = Some((TcpListener::bind(address).map_err(failed)?, Arc::new(metrics)));
        }
        let metrics = probes.as_ref().map(|(_, metrics)| Arc::clone(metrics));
        let webhook = operations
            .notices
            .as_ref()
            .map(|settings| Webhook::new(settings, calls))
            .transpose()?;
        let (_writer, log) =
            OperatorLog::start(tell, operations.log_format, calls.clock().clone(), metrics)
                .map_err(HttpError::Thread)?;
        Ok(Self {
            calls: calls.clone(),
            log,
            probes,
            webhook,
            console_url: console_url.map(|url| url.as_str().trim_end_matches('/').to_owned()),
            is_stopping: Arc::default(),
            running: watch::Sender::new(()),
            _writer,
        })
    }

    pub(super) fn log(&self) -> &OperatorLog {
        &self.log
    }

    /// The terms that the server's calls start from.
    pub(super) fn terms(&self) -> ServerTerms {
        let secret = self.webhook.iter().map(|webhook| webhook.secret_variable().to_owned());
        ServerTerms {
            slots: Slots::new(MAX_RUNNING_CALLS),
            requires_policy: false,
            trusted_files: Vec::new(),
            withheld_variables: secret.collect(),
            console_url: self.console_url.clone(),
        }
    }

    /// Starts to answer probes and to deliver notices, once the server takes requests.
    pub(super) fn start(&mut self) -> io::Result<()> {
        if let Some((listener, metrics)) = self.probes.take() {
            self.log.tell(format!("answering probes on {}", listener.local_addr()?));
            let probes = Probes::new(self.calls.clone(), metrics, Arc::clone(&self.is_stopping));
            probes.start(listener, self.running.subscribe())?;
        }
        if let Some(webhook) = self.webhook.take() {
            notices::start(webhook, &self.calls, &self.log, &self.running.subscribe())?;
        }
        Ok(())
    }

    /// Once this is set, the server is no longer said to be ready.
    pub(super) fn stopping_flag(&self) -> StoppingFlag {
        StoppingFlag(Arc::clone(&self.is_stopping))
    }
}

pub(super) struct StoppingFlag(Arc<AtomicBool>);

impl StoppingFlag {
    pub(super) fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// What a thread learns from whether its server is still running.
type Running = watch::Receiver<()>;
