//! A browser's trip to the issuer and back.
//!
//! Invariant: nothing is kept for a browser that has not signed in. Its cookie holds a seed, from which the
//! state, the nonce and the PKCE verifier all follow.

use data_encoding::BASE64URL_NOPAD;
use http::header::SET_COOKIE;
use http::{HeaderMap, StatusCode};
use synsema_toolbox::internal::{Attempt, Provider, ProviderSettings};
use synsema_toolbox::{Actor, HttpError, TokenSettings, Toolbox};

use crate::form::Form;
use crate::response::{self, Problem, Response};
use crate::secret;
use crate::site::{Cookie, Site};

/// A browser drops a cookie of over 4 KB.
const MAX_RETURN_PATH_BYTES: usize = 2_000;

/// How people sign in by OpenID Connect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpenIdSettings {
    /// The console's public URL. The issuer sends browsers back to its `/callback`.
    pub url: String,
    /// The issuer, and the claim that lists a person's groups.
    pub tokens: TokenSettings,
    /// The console's name at the issuer.
    pub client_id: String,
    /// The variable that holds its secret, unless it is a public client. No tool is given it.
    pub secret_variable: Option<String>,
    /// The client whose tokens the JSON routes take. With none, there are no such routes.
    pub api_client: Option<String>,
}

impl OpenIdSettings {
    /// Settings for a public client, with no JSON routes.
    pub fn new(url: String, issuer: String, client_id: String) -> Self {
        let tokens = TokenSettings::new(issuer);
        Self { url, tokens, client_id, secret_variable: None, api_client: None }
    }
}

pub(crate) struct OpenId {
    provider: Provider,
    api_client: Option<String>,
}

impl OpenId {
    pub(crate) fn new(
        settings: OpenIdSettings,
        site: &Site,
        toolbox: &Toolbox,
        tell: fn(&str),
    ) -> Result<Self, HttpError> {
        let OpenIdSettings { url, tokens, client_id, secret_variable, api_client } = settings;
        let redirect_url = site.url("/callback");
        let settings =
            ProviderSettings { tokens, audience: url, redirect_url, client_id, secret_variable };
        Ok(Self { provider: Provider::new(settings, toolbox.calls(), tell)?, api_client })
    }

    /// Sends a browser to the issuer. It comes back to `return_path`.
    pub(crate) fn begin(&self, site: &Site, return_path: &str) -> Result<Response, Problem> {
        let seed = secret::generate()?;
        let mut response = response::redirect(&self.provider.authorization_url(&attempt(&seed))?);
        let return_path = if return_path.len() > MAX_RETURN_PATH_BYTES { "/" } else { return_path };
        let cookie = format!("{seed}.{}", BASE64URL_NOPAD.encode(return_path.as_bytes()));
        response::add_header(&mut response, SET_COOKIE, &site.set_cookie(Cookie::SignIn, &cookie));
        Ok(response)
    }

    /// The person whom the issuer has sent back, and the path that they had asked for.
    pub(crate) fn finish(
        &self,
        site: &Site,
        headers: &HeaderMap,
        query: &Form,
    ) -> Result<(Actor, String), Problem> {
        let unasked = || {
            let cause = "this sign-in was not begun in this browser, or took too long";
            Problem::new(StatusCode::UNAUTHORIZED, cause)
        };
        let cookie = site.cookie(headers, Cookie::SignIn).and_then(|it| it.split_once('.'));
        let (seed, return_path) = cookie.ok_or_else(unasked)?;
        let attempt = attempt(seed);
        if !secret::matches(&attempt.state, query.get("state").unwrap_or_default()) {
            return Err(unasked());
        }
        let Some(code) = query.get("code") else {
            let error = query.get("error").unwrap_or("no code");
            let cause = format!("the issuer did not sign you in: {error}");
            return Err(Problem::new(StatusCode::UNAUTHORIZED, cause));
        };

        let person = self.provider.redeem(&attempt, code, query.get("iss"))?;
        Ok((Actor::Person(person), decode_path(return_path).unwrap_or_else(|| "/".to_owned())))
    }

    /// The person behind a request to the JSON routes.
    pub(crate) fn bearer(&self, headers: &HeaderMap) -> Result<Actor, Problem> {
        let client = self.api_client.as_deref().ok_or_else(Problem::no_such_page)?;
        Ok(Actor::Person(self.provider.bearer(headers, client)?))
    }
}

fn attempt(seed: &str) -> Attempt {
    Attempt {
        state: secret::derive(seed, "state"),
        nonce: secret::derive(seed, "nonce"),
        verifier: secret::derive(seed, "verifier"),
    }
}

/// Without its slash, a path could lengthen the host's name.
fn decode_path(encoded: &str) -> Option<String> {
    let path = String::from_utf8(BASE64URL_NOPAD.decode(encoded.as_bytes()).ok()?).ok()?;
    if path.starts_with('/') { Some(path) } else { None }
}
