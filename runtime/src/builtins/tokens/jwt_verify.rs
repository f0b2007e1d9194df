//! Verifying JSON Web Tokens.
//!
//! Invariant: no claim is read before the signature is found good, and the key decides the
//! algorithm. The clock is never replayed, so a commit does not accept a token that has expired.

use hmac::Hmac;
use sha2::Sha256;

use super::{HS256, seconds, verifying_key};
use crate::builtins::signatures::key_text;
use crate::builtins::{Args, Decoder, Options, encode, hashes};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::keys::{ExpectedClaims, KeyError, KeySet, Token};
use crate::value::{Map, Value};

const DEFAULT_LEEWAY_SECONDS: f64 = 60.0;

pub(super) fn verify(args: &Args, gate: &Gate) -> Result<Option<Map>> {
    let key = Key::read(args)?;
    let expected = expected_claims(args, gate)?;
    Ok(args.get(0).as_str().and_then(|token| valid_claims(token, &key, &expected)))
}

fn valid_claims(token: &str, key: &Key, expected: &ExpectedClaims) -> Option<Map> {
    let token = Token::parse(token)?;
    let payload = match key {
        Key::Public(keys) => keys.verify(&token)?,
        Key::Shared(key) => token.payload_if(HS256, |signed, signature| {
            hashes::sign::<Hmac<Sha256>>(signed, key).is_ok_and(|it| hashes::same(signature, &it))
        })?,
    };
    if !expected.are_in(&payload) {
        return None;
    }
    Decoder::new(false).decode(str::from_utf8(&payload).ok()?).ok()?.to_map()
}

enum Key<'a> {
    Shared(&'a [u8]),
    Public(KeySet),
}

impl<'a> Key<'a> {
    fn read(args: &'a Args) -> Result<Self> {
        let Some(map) = args.get(1).to_map() else {
            return verifying_key(args, 1).map(Self::Shared);
        };
        let (name, keys) = match (map.len(), map.get_str("pem"), map.get_str("jwks")) {
            (1, Some(pem), _) => ("pem", parse_keys(pem, KeySet::from_pem)),
            (1, _, Some(document @ Value::Map(_))) => ("jwks", parse_decoded_jwks(document)),
            (1, _, Some(json)) => ("jwks", parse_keys(json, KeySet::from_jwks)),
            _ => return Err(args.invalid(1, "must hold either 'pem' or 'jwks', and nothing else")),
        };
        keys.map(Self::Public).map_err(|fault| Error::new(format!("jwt_verify: '{name}' {fault}")))
    }
}

fn parse_keys(
    text: &Value,
    parse: fn(&[u8]) -> Result<KeySet, KeyError>,
) -> Result<KeySet, String> {
    parse(key_text(text)?).map_err(|fault| fault.to_string())
}

fn parse_decoded_jwks(document: &Value) -> Result<KeySet, String> {
    let json = encode(document).map_err(|_| KeyError::NotKeySet.to_string())?;
    parse_keys(&json.into(), KeySet::from_jwks)
}

fn expected_claims(args: &Args, gate: &Gate) -> Result<ExpectedClaims> {
    let options = Options::read(args, 2, &["now", "leeway", "aud", "iss"])?;
    let leeway = seconds(args, &options, "leeway")?.unwrap_or(DEFAULT_LEEWAY_SECONDS);
    // Here `nothing` is an error, since a variable that was left unset must not turn a check off.
    let audiences = options.parsed("aud", "text or a list of texts", texts)?;
    let issuers = options.parsed("iss", "text or a list of texts", texts)?;
    let now = match seconds(args, &options, "now")? {
        Some(given) => given,
        None => gate.live_now(args.name())?,
    };
    Ok(ExpectedClaims { now, leeway, audiences, issuers })
}

/// One text, or a list that holds only texts.
fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Text(text) => Some(vec![text.to_string()]),
        Value::List(items) => items.iter().map(|item| item.as_str().map(str::to_owned)).collect(),
        _ => None,
    }
}
