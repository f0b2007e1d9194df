//! JSON Web Tokens, signed with HS256.
//!
//! Invariant: nothing in a token is read before its signature is found good, and the token has no
//! say in the algorithm. The clock is never replayed, so a commit neither signs a token that has
//! already expired nor accepts one.

use data_encoding::BASE64URL_NOPAD;
use hmac::Hmac;
use serde::Serialize;
use serde_json::value::RawValue;
use sha2::Sha256;

use super::{seconds, verifying_key};
use crate::builtins::{Args, Decoder, Options, encode, hashes};
use crate::error::Result;
use crate::gate::Gate;
use crate::ops::Number;
use crate::value::{Map, Value};

const ALGORITHM: &str = "HS256";
const DEFAULT_LEEWAY_SECONDS: f64 = 60.0;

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
    let header = header(&options)?;
    stamp(&mut claims, seconds(args, &options, "expires_in")?, gate)?;
    let parts = [header, json(&claims.into())?].map(|it| BASE64URL_NOPAD.encode(it.as_bytes()));
    let signed = parts.join(".");
    Ok(format!("{signed}.{}", signature(&signed, key)?))
}

fn header(options: &Options) -> Result<String> {
    let algorithm = options.get("alg");
    if !algorithm.is_nothing() && algorithm.as_str() != Some(ALGORITHM) {
        fail!("jwt_sign: 'alg' must be \"{ALGORITHM}\"");
    }
    let key_id = match options.get("kid") {
        Value::Nothing => None,
        name @ Value::Text(_) => Some(json(name)?),
        other => fail!("jwt_sign: 'kid' must be text, got {}", other.type_name()),
    };
    header_json(key_id.as_deref()).or_else(|fault| fail!("jwt_sign: {fault}"))
}

fn header_json(key_id: Option<&str>) -> serde_json::Result<String> {
    let kid = key_id.map(serde_json::from_str).transpose()?;
    serde_json::to_string(&Header { alg: ALGORITHM, kid, typ: "JWT" })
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

pub(super) fn verify(args: &Args, gate: &Gate) -> Result<Option<Map>> {
    let key = verifying_key(args, 1)?;
    let options = Options::read(args, 2, &["now", "leeway"])?;
    let leeway = seconds(args, &options, "leeway")?.unwrap_or(DEFAULT_LEEWAY_SECONDS);
    let now = match seconds(args, &options, "now")? {
        Some(given) => given,
        None => gate.live_now(args.name())?,
    };
    let claims = args.get(0).as_str().and_then(|token| signed_claims(token, key));
    Ok(claims.filter(|claims| {
        holds(claims, "exp", |end| now <= end + leeway)
            && holds(claims, "nbf", |start| now >= start - leeway)
    }))
}

fn signed_claims(token: &str, key: &[u8]) -> Option<Map> {
    let (signed, given) = token.rsplit_once('.')?;
    if !hashes::same(given.as_bytes(), signature(signed, key).ok()?.as_bytes()) {
        return None;
    }
    let (header, claims) = signed.split_once('.')?;
    let header = read_part(header)?;
    // `crit` lists extensions that a verifier must understand (RFC 7515), and we know none.
    if header.get_str("alg")?.as_str()? != ALGORITHM || header.get_str("crit").is_some() {
        return None;
    }
    read_part(claims)
}

fn read_part(part: &str) -> Option<Map> {
    let json = BASE64URL_NOPAD.decode(part.as_bytes()).ok()?;
    Decoder::new(false).decode(str::from_utf8(&json).ok()?).ok()?.to_map()
}

/// Whether a claim is absent, or is a time that passes the test.
fn holds(claims: &Map, name: &str, test: impl FnOnce(f64) -> bool) -> bool {
    claims.get_str(name).is_none_or(|claim| Number::of(claim).is_some_and(|it| test(it.to_float())))
}

fn signature(signed: &str, key: &[u8]) -> Result<String> {
    Ok(BASE64URL_NOPAD.encode(&hashes::sign::<Hmac<Sha256>>(signed.as_bytes(), key)?))
}

fn json(value: &Value) -> Result<String> {
    encode(value).or_else(|fault| fail!("jwt_sign: {fault}"))
}
