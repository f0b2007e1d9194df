//! Signing a person in by OpenID Connect, with the code flow and PKCE.
//!
//! Invariant: no token leaves this module. The methods block, and are for the threads of
//! [`serve_pages`](crate::serve::serve_pages).

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use data_encoding::{BASE64, BASE64URL_NOPAD};
use hyper::HeaderMap;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use tokio::runtime::Handle;
use url::{Url, form_urlencoded};

use super::claims::Claims;
use super::discovery::{Issuer, Metadata, protected_url, read_body};
use super::{TokenSettings, TokenVerifier, Unidentified, bearer_token};
use crate::model::{Person, lock};
use crate::serve::http::HttpError;
use crate::serve::operations::{OperatorLog, Writer};
use crate::toolbox::Calls;

const MAX_METADATA_AGE: Duration = Duration::from_mins(5);
/// Anyone can begin to sign in, and must not be able to flood an issuer that is in trouble.
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// How the console is registered with an issuer.
#[derive(Clone, Debug)]
pub struct ProviderSettings {
    /// The issuer, and the claim that lists groups.
    pub tokens: TokenSettings,
    /// The console's URL exactly as it was given, which is the audience of bearer tokens.
    pub audience: String,
    /// Where the issuer sends a browser back to.
    pub redirect_url: String,
    /// The console's name there.
    pub client_id: String,
    /// The variable that holds its secret, unless it is a public client.
    pub secret_variable: Option<String>,
}

/// The unguessable values of one attempt to sign in.
pub struct Attempt {
    /// It ties the issuer's answer to the browser that asked.
    pub state: String,
    /// It ties the ID token to this attempt.
    pub nonce: String,
    /// It ties the code to this attempt.
    pub verifier: String,
}

/// Why nobody was signed in.
#[derive(Debug, thiserror::Error)]
pub enum SignInError {
    /// The token does not hold. The text is fit for a quoted string in a header.
    #[error("{0}")]
    Refused(String),
    /// The operator is told the cause.
    #[error("the issuer could not be asked, or did not accept the request")]
    Issuer,
}

impl From<Unidentified> for SignInError {
    fn from(cause: Unidentified) -> Self {
        match cause {
            Unidentified::NoKeys => Self::Issuer,
            _ => Self::Refused(cause.to_string()),
        }
    }
}

/// An issuer at which people sign in. It is first asked when somebody does.
pub struct Provider {
    settings: ProviderSettings,
    issuer: Issuer,
    verifier: TokenVerifier,
    /// What the issuer last said of itself, if anything, and until when that is used.
    metadata: Mutex<(Option<Arc<Metadata>>, Instant)>,
    /// The source of the client's secret, which may change while the console runs.
    calls: Calls,
    log: OperatorLog,
    /// It is only ever dropped. The lock lets threads share the rest.
    _writer: Mutex<Writer>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: Option<String>,
}

impl Provider {
    /// `tell` is given lines for the operator.
    pub fn new(
        settings: ProviderSettings,
        calls: Calls,
        tell: fn(&str),
    ) -> Result<Self, HttpError> {
        let clock = calls.clock().clone();
        let (writer, log) = OperatorLog::of_text(tell, clock.clone()).map_err(HttpError::Thread)?;
        let audience = settings.audience.clone();
        let provider = Self {
            issuer: Issuer::new(&settings.tokens.issuer)?,
            verifier: TokenVerifier::new(settings.tokens.clone(), audience, clock, log.clone())?,
            metadata: Mutex::new((None, Instant::now())),
            settings,
            calls,
            log,
            _writer: Mutex::new(writer),
        };
        provider.client_secret()?;
        Ok(provider)
    }

    /// Where to send a browser.
    pub fn authorization_url(&self, attempt: &Attempt) -> Result<String, SignInError> {
        let metadata = self.metadata()?;
        let mut url = self.endpoint("authorization", &metadata.authorization_endpoint)?;
        // No standard names this scope, and some issuers refuse a scope that they do not know.
        let has_groups = metadata.scopes_supported.iter().flatten().any(|scope| scope == "groups");
        let scope = if has_groups { "openid email profile groups" } else { "openid email profile" };
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.settings.redirect_url),
            ("scope", scope),
            ("state", &attempt.state),
            ("nonce", &attempt.nonce),
            ("code_challenge", &BASE64URL_NOPAD.encode(&Sha256::digest(&attempt.verifier))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url.into())
    }

    /// The person for whom the issuer gave this code. `issuer` is the `iss` that came with it, if one did.
    pub fn redeem(
        &self,
        attempt: &Attempt,
        code: &str,
        issuer: Option<&str>,
    ) -> Result<Person, SignInError> {
        if issuer.is_some_and(|issuer| issuer != self.verifier.issuer()) {
            return Err(Unidentified::Issuer.into());
        }
        let metadata = self.metadata()?;
        let tokens = self.fetch_tokens(&metadata, attempt, code)?;
        let client = self.settings.client_id.as_str();
        let claims = self.verify(&tokens.id_token, client)?;
        if claims.text("nonce") != Some(&attempt.nonce) || claims.clients().any(|it| it != client) {
            return Err(SignInError::Refused("the token is for another sign-in".to_owned()));
        }

        let mut person = claims.person(&self.settings.tokens)?;
        // In the code flow, an issuer may keep these claims out of the ID token.
        if (person.email.is_none() || person.groups.is_empty())
            && metadata.userinfo_endpoint.is_some()
            && let Some(token) = &tokens.access_token
        {
            let described = self.fetch_user(&metadata, token)?;
            if described.subject != person.subject {
                return Err(self.issuer_fault("the user info is about somebody else"));
            }
            person.email = person.email.or(described.email);
            person.groups.extend(described.groups);
        }
        Ok(person)
    }

    /// The person for whom a request's bearer token was issued, if that was to this client.
    pub fn bearer(&self, headers: &HeaderMap, client: &str) -> Result<Person, SignInError> {
        let token = bearer_token(headers).ok_or(Unidentified::NoToken)?;
        let claims = self.verify(token, &self.settings.audience)?;
        if claims.clients().next().is_none() || claims.clients().any(|named| named != client) {
            return Err(SignInError::Refused("the token was issued to another client".to_owned()));
        }
        Ok(claims.person(&self.settings.tokens)?)
    }

    fn verify(&self, token: &str, audience: &str) -> Result<Claims, Unidentified> {
        Handle::current().block_on(self.verifier.verify(token, audience))
    }

    fn fetch_tokens(
        &self,
        metadata: &Metadata,
        attempt: &Attempt,
        code: &str,
    ) -> Result<Tokens, SignInError> {
        let url = self.endpoint("token", &metadata.token_endpoint)?;
        let client = self.settings.client_id.as_str();
        let secret = self.client_secret().map_err(|fault| self.issuer_fault(&fault.to_string()))?;
        let mut request = self.issuer.agent.post(url.as_str());
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.settings.redirect_url),
            ("code_verifier", &attempt.verifier),
        ];
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic =
            methods.is_none_or(|all| all.iter().any(|it| it == "client_secret_basic"));
        match &secret {
            Some(secret) if takes_basic => {
                request = request.header("authorization", basic_credentials(client, secret));
            }
            Some(secret) => form.extend([("client_id", client), ("client_secret", secret)]),
            None => form.push(("client_id", client)),
        }

        let body = read_body(&url, request.send_form(form)).map_err(|it| self.issuer_fault(&it))?;
        serde_json::from_slice(&body).map_err(|_| self.issuer_fault("it gave no ID token"))
    }

    fn fetch_user(&self, metadata: &Metadata, token: &str) -> Result<Person, SignInError> {
        let url = self.endpoint("userinfo", &metadata.userinfo_endpoint)?;
        let request = self.issuer.agent.get(url.as_str());
        let answer = request.header("authorization", format!("Bearer {token}")).call();
        let body = read_body(&url, answer).map_err(|fault| self.issuer_fault(&fault))?;
        let claims =
            Claims::parse(&body).map_err(|_| self.issuer_fault("its user info is not JSON"))?;
        Ok(claims.person(&self.settings.tokens)?)
    }

    /// While the issuer fails, what it last said stays in use.
    fn metadata(&self) -> Result<Arc<Metadata>, SignInError> {
        let mut kept = lock(&self.metadata);
        let (metadata, good_until) = &mut *kept;
        if Instant::now() >= *good_until {
            let found = self.issuer.find_metadata().map_err(|fault| self.issuer_fault(&fault));
            *good_until =
                Instant::now() + if found.is_ok() { MAX_METADATA_AGE } else { RETRY_AFTER };
            if let Ok(found) = found {
                *metadata = Some(Arc::new(found));
            }
        }
        metadata.clone().ok_or(SignInError::Issuer)
    }

    fn endpoint(&self, name: &str, url: &Option<String>) -> Result<Url, SignInError> {
        let url = url.as_deref().and_then(protected_url);
        url.ok_or_else(|| self.issuer_fault(&format!("it names no `https` {name} endpoint")))
    }

    fn client_secret(&self) -> Result<Option<String>, HttpError> {
        let Some(name) = &self.settings.secret_variable else { return Ok(None) };
        let variables = self.calls.variables()?;
        match variables.text(name) {
            Some(secret) if !secret.is_empty() => Ok(Some(secret.to_owned())),
            _ => Err(HttpError::NoClientSecret(name.clone())),
        }
    }

    fn issuer_fault(&self, cause: &str) -> SignInError {
        self.log.tell(format!("warning: a sign-in failed at the issuer: {cause}"));
        SignInError::Issuer
    }
}

/// RFC 6749 has both halves encoded as in a form before they are joined.
fn basic_credentials(client: &str, secret: &str) -> String {
    let encode = |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
    let pair = format!("{}:{}", encode(client), encode(secret));
    format!("Basic {}", BASE64.encode(pair.as_bytes()))
}
