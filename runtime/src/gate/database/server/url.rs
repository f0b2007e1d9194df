//! A server's URL as a program gives it, which may be a secret.
//!
//! Invariant: every part of a URL but its password can be read back, from a denial or with a query. So a
//! secret is either the start of the URL or in its password, and cannot be made some other part.

use std::net::IpAddr;

use synsema_bytecode::capability::{Binding, Endpoint, Use, is_postgres_url};

use crate::error::{Error, Result};
use crate::gate::database::Name;
use crate::gate::postgres::Config;
use crate::value::{Secret, Value};

#[derive(Clone)]
pub(crate) struct ServerUrl {
    pub(super) config: Config,
    /// The hosts that the secrets in it are tied to.
    binding: Option<Binding>,
}

impl ServerUrl {
    /// Reads a text or a secret, unless it is no PostgreSQL URL at all.
    pub(crate) fn of(builtin: &str, value: &Value) -> Result<Option<Self>> {
        let (text, secret) = match value {
            Value::Text(text) => (text.as_str(), None),
            Value::Secret(secret) => {
                (str::from_utf8(secret.expose()).unwrap_or_default(), Some(secret))
            }
            _ => return Ok(None),
        };
        if !is_postgres_url(text) {
            return Ok(None);
        }
        let Some(secret) = secret else {
            return Ok(Some(Self { config: parse(builtin, text)?, binding: None }));
        };
        let config = if starts_url(secret) {
            parse(builtin, text)?
        } else {
            // The errors come from the text with placeholders, so that none tells of a secret.
            let shown = parse(builtin, secret.redacted())?;
            let config =
                Config::parse(text).ok().filter(|config| config.differs_only_in_password(&shown));
            config.ok_or_else(|| Error::new(format!(
                "{builtin}: a secret can be the whole URL, or its percent-encoded password, and no other part"
            )))?
        };
        Ok(Some(Self { config, binding: secret.binding().cloned() }))
    }

    pub(in crate::gate::database) fn name(&self) -> Name {
        Name::Server {
            host: self.config.host.to_string(),
            port: self.config.port(),
            database: self.config.database.clone(),
            user: self.config.user.clone(),
        }
    }

    pub(super) fn to_use(&self) -> Use {
        Use::server(&self.endpoint(self.config.written_port), &self.config.database)
    }

    pub(super) fn check_binding(&self, builtin: &str) -> Result<()> {
        let endpoint = self.endpoint(Some(self.config.port()));
        match &self.binding {
            Some(binding) if !binding.covers(&endpoint) => {
                fail!(
                    "{builtin}: a secret in the URL is bound to {binding}, and cannot be sent to {endpoint}"
                )
            }
            _ => Ok(()),
        }
    }

    /// Whether its secrets may go to this private address.
    pub(super) fn binding_names(&self, address: IpAddr) -> bool {
        let endpoint = self.endpoint(Some(self.config.port()));
        self.binding.as_ref().is_none_or(|binding| binding.names(&endpoint, address))
    }

    fn endpoint(&self, port: Option<u16>) -> Endpoint {
        Endpoint::new(&self.config.host.to_string(), port)
    }
}

fn parse(builtin: &str, url: &str) -> Result<Config> {
    Config::parse(url).map_err(|fault| Error::new(format!("{builtin}: {fault}")))
}

/// Whether it is one secret, followed by nothing but ordinary text.
fn starts_url(secret: &Secret) -> bool {
    let is_plain =
        |text: &str| !secret.placeholders().any(|placeholder| text.contains(&placeholder));
    let mut rests =
        secret.placeholders().filter_map(|first| secret.redacted().strip_prefix(&first));
    secret.plain_start().is_empty() && rests.any(is_plain)
}
