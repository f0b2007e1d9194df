//! Making JSON Web Tokens.
//!
//! Invariant: the clock is never replayed, so a commit does not sign a token that has already expired.

use data_encoding::BASE64URL_NOPAD;
use hmac::Hmac;
use serde::Serialize;
use serde_json::value::RawValue;
use sha2::Sha256;

use super::{HS256, seconds};
use crate::builtins::{Args, Options, encode, hashes, signatures};
use crate::error::Result;
use crate::gate::Gate;
use crate::keys::Algorithm;
use crate::value::{Map, Value};

/// A token's header. The fields are written in this order.
#[derive(Serialize)]
struct Header<'a> {
    alg: &'a str,
    /// Written by the same encoder as the claims, so that both escape text alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    kid: Option<&'a RawValue>,
    typ: &'a str,
}

pub(super) fn sign(args: &Args, gate: &Gate) -> Result<String> {
    let mut claims = args.map(0)?;
    let key = hashes::opened(args, 1)?;
    let options = Options::read(args, 2, &["expires_in", "kid", "alg"])?;
    let algorithm = public_key_algorithm(&options)?;
    let header = header(algorithm.map_or(HS256, Algorithm::name), &options)?;
    stamp(&mut claims, seconds(args, &options, "expires_in")?, gate)?;

    let parts = [header, json(&claims.into())?].map(|it| BASE64URL_NOPAD.encode(it.as_bytes()));
    let signed = parts.join(".");
    let signature = match algorithm {
        Some(algorithm) => signatures::sign(args, signed.as_bytes(), algorithm)?,
        None => hashes::sign::<Hmac<Sha256>>(signed.as_bytes(), key)?,
    };
    Ok(format!("{signed}.{}", BASE64URL_NOPAD.encode(&signature)))
}

/// `None` for HS256, which signs with a shared key.
fn public_key_algorithm(options: &Options) -> Result<Option<Algorithm>> {
    let name = options.get("alg");
    if name.is_nothing() || name.as_str() == Some(HS256) {
        return Ok(None);
    }
    match name.as_str().and_then(Algorithm::named) {
        Some(algorithm) => Ok(Some(algorithm)),
        None => fail!(r#"jwt_sign: 'alg' must be "HS256", "RS256", "ES256" or "EdDSA""#),
    }
}

fn header(algorithm: &str, options: &Options) -> Result<String> {
    let key_id = match options.get("kid") {
        Value::Nothing => None,
        name @ Value::Text(_) => Some(json(name)?),
        other => fail!("jwt_sign: 'kid' must be text, got {}", other.type_name()),
    };
    header_json(algorithm, key_id.as_deref()).or_else(|fault| fail!("jwt_sign: {fault}"))
}

fn header_json(alg: &str, key_id: Option<&str>) -> serde_json::Result<String> {
    let kid = key_id.map(serde_json::from_str).transpose()?;
    serde_json::to_string(&Header { alg, kid, typ: "JWT" })
}

/// Adds the claims that come from the clock.
fn stamp(claims: &mut Map, lifetime: Option<f64>, gate: &Gate) -> Result<()> {
    if lifetime.is_some() && claims.get_str("exp").is_some() {
        fail!("jwt_sign: give the claim 'exp' or the option 'expires_in', not both");
    }
    let is_dated = claims.get_str("iat").is_some();
    if is_dated && lifetime.is_none() {
        return Ok(());
    }
    let now = gate.live_now("jwt_sign")?.floor();
    if !is_dated {
        claims.insert("iat", now as i64);
    }
    if let Some(lifetime) = lifetime {
        claims.insert("exp", (now + lifetime) as i64);
    }
    Ok(())
}

fn json(value: &Value) -> Result<String> {
    encode(value).or_else(|fault| fail!("jwt_sign: {fault}"))
}
