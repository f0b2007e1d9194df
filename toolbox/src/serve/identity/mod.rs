//! Who a request is from, by its bearer token.
//!
//! Invariant: a token goes no further than this module. It is never logged, stored or given to a tool,
//! and no message quotes any part of one.

mod claims;
mod discovery;
mod keys;
mod provider;

use std::path::PathBuf;

use hyper::HeaderMap;
use hyper::header::AUTHORIZATION;
use serde_json::json;
use synsema_runtime::internal::Token;

use super::http::HttpError;
use super::operations::OperatorLog;
use crate::model::Clock;
use claims::Claims;
use keys::IssuerKeys;
pub use provider::{Attempt, Provider, ProviderSettings, SignInError};

/// Whose tokens a server accepts, and how it reads them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TokenSettings {
    /// What a token's `iss` must be.
    pub issuer: String,
    /// A JSON Web Key Set. With none, the issuer is asked for its keys.
    pub key_file: Option<PathBuf>,
    /// The claim that becomes `ctx.from.id`.
    pub user_claim: String,
    /// The claim that becomes `ctx.from.groups`.
    pub groups_claim: String,
}

impl TokenSettings {
    /// Settings that find the issuer's keys by discovery, and read the claims `sub` and `groups`.
    pub fn new(issuer: String) -> Self {
        Self { issuer, key_file: None, user_claim: "sub".into(), groups_claim: "groups".into() }
    }
}

/// Why a request has no user. The texts are fit for a quoted string in a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unidentified {
    #[error("the request needs one `Authorization: Bearer` header")]
    NoToken,
    #[error("the token is not a JWT that the issuer signed with RS256, ES256 or EdDSA")]
    Signature,
    #[error("the token is from another issuer")]
    Issuer,
    #[error("the token is not for this server's URL")]
    Audience,
    #[error("the token has expired, or has no `exp`")]
    Expired,
    #[error("the token is not valid yet")]
    Early,
    #[error("the token lacks the claim that names its user")]
    NoUser,
    /// This one is the server's fault, so a new token would not help.
    #[error("the issuer's keys cannot be fetched at the moment")]
    NoKeys,
}

pub(super) struct TokenVerifier {
    settings: TokenSettings,
    /// The server's URL, exactly as it was given.
    audience: String,
    keys: IssuerKeys,
    clock: Clock,
}

impl TokenVerifier {
    pub(super) fn new(
        settings: TokenSettings,
        audience: String,
        clock: Clock,
        log: OperatorLog,
    ) -> Result<Self, HttpError> {
        let keys = IssuerKeys::new(&settings, log)?;
        Ok(Self { settings, audience, keys, clock })
    }

    pub(super) fn issuer(&self) -> &str {
        &self.settings.issuer
    }

    /// The ctx of the request's user, as JSON.
    pub(super) async fn identify(&self, headers: &HeaderMap) -> Result<String, Unidentified> {
        let token = bearer_token(headers).ok_or(Unidentified::NoToken)?;
        let claims = self.verify(token, &self.audience).await?;
        Ok(json!({"from": claims.user(&self.settings)?}).to_string())
    }

    /// The claims of a token that the issuer signed for this audience, and that holds now.
    async fn verify(&self, token: &str, audience: &str) -> Result<Claims, Unidentified> {
        let token = Token::parse(token).ok_or(Unidentified::Signature)?;
        let claims = Claims::parse(&self.keys.verify(&token).await?)?;
        claims.check(&self.settings.issuer, audience, self.clock.now())?;
        Ok(claims)
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let mut values = headers.get_all(AUTHORIZATION).iter();
    let only = values.next()?;
    // Of two, a proxy and this server might each go by a different one.
    if values.next().is_some() {
        return None;
    }
    let (scheme, token) = only.to_str().ok()?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim())
}
