//! Posting one notice, signed as Standard Webhooks says.
//!
//! Invariant: no message quotes the secret or the URL, which may hold a credential too.

use std::time::Duration;

use data_encoding::{BASE64, BASE64_NOPAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use ureq::Agent;
use url::Url;

use super::NoticeSettings;
use crate::model::DueNotice;
use crate::serve::http::{HttpError, client};
use crate::toolbox::Calls;

/// How long a receiver may take to answer.
pub(super) const MAX_TIME: Duration = Duration::from_secs(10);

pub(super) struct Webhook {
    url: Url,
    secret_variable: String,
    calls: Calls,
    agent: Agent,
}

impl Webhook {
    pub(super) fn new(settings: &NoticeSettings, calls: &Calls) -> Result<Self, HttpError> {
        let url = match Url::parse(&settings.url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => return Err(HttpError::BadNoticeUrl),
        };
        let secret_variable = settings.secret_variable.clone();
        let webhook = Self { url, secret_variable, calls: calls.clone(), agent: client(MAX_TIME) };
        webhook.keys()?;
        Ok(webhook)
    }

    pub(super) fn secret_variable(&self) -> &str {
        &self.secret_variable
    }

    /// Fails unless the receiver answers with a status from 200 to 299.
    pub(super) fn post(&self, DueNotice { id, body, .. }: &DueNotice) -> Result<(), String> {
        // A receiver refuses an old timestamp, so each attempt is signed anew.
        let timestamp = self.calls.clock().unix_seconds();
        let keys = self.keys().map_err(|fault| fault.to_string())?;
        let signatures: Vec<_> =
            keys.into_iter().map(|key| signature(key, id, timestamp, body)).collect();

        let request = self
            .agent
            .post(self.url.as_str())
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp.to_string())
            .header("webhook-signature", signatures.join(" "));
        let status = request.send(body).map_err(|fault| fault.to_string())?.status();
        if !status.is_success() {
            return Err(format!("the receiver answered with {status}"));
        }
        Ok(())
    }

    /// They are read for each notice. While a secret is being rotated there are several, one to a line.
    fn keys(&self) -> Result<Vec<Hmac<Sha256>>, HttpError> {
        let variables = self.calls.variables()?;
        let secrets = variables.text(&self.secret_variable).unwrap_or_default();
        let keys: Option<Vec<_>> = secrets.split_whitespace().map(key).collect();
        keys.filter(|keys| !keys.is_empty())
            .ok_or_else(|| HttpError::NoNoticeSecret(self.secret_variable.clone()))
    }
}

fn key(secret: &str) -> Option<Hmac<Sha256>> {
    let encoded = secret.strip_prefix("whsec_").unwrap_or(secret).trim_end_matches('=');
    let bytes = BASE64_NOPAD.decode(encoded.as_bytes()).ok().filter(|bytes| !bytes.is_empty())?;
    Hmac::new_from_slice(&bytes).ok()
}

fn signature(key: Hmac<Sha256>, id: &str, timestamp: i64, body: &str) -> String {
    let digest = key.chain_update(format!("{id}.{timestamp}.{body}")).finalize().into_bytes();
    format!("v1,{}", BASE64.encode(&digest))
}
