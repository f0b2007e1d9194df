//! Signed tokens and one-time codes.
//!
//! Invariant: the clock is read only if the call does not give the time.

mod jwt_sign;
mod jwt_verify;
mod totp;

use synsema_bytecode::catalog::TokensBuiltin;

use super::{Args, Options, hashes};
use crate::error::Result;
use crate::gate::Gate;
use crate::ops::Number;
use crate::value::Value;

/// The one algorithm for tokens under a shared key.
const HS256: &str = "HS256";

pub(super) fn call(id: TokensBuiltin, args: &Args, gate: &Gate) -> Result<Value> {
    Ok(match id {
        TokensBuiltin::JwtSign => jwt_sign::sign(args, gate)?.into(),
        TokensBuiltin::JwtVerify => jwt_verify::verify(args, gate)?.into(),
        TokensBuiltin::Totp => totp::code(args, gate)?.into(),
        TokensBuiltin::TotpVerify => totp::verify(args, gate)?.into(),
    })
}

/// The key to verify with. An empty one is most often a variable that was left blank, and anyone
/// can sign with it.
fn verifying_key<'a>(args: &'a Args, position: usize) -> Result<&'a [u8]> {
    let key = hashes::opened(args, position)?;
    if key.is_empty() {
        return Err(args.invalid(position, "must not be empty"));
    }
    Ok(key)
}

/// The Unix seconds in an option, or else on the clock.
fn time(args: &Args, options: &Options, key: &str, gate: &Gate) -> Result<f64> {
    seconds(args, options, key)?.map_or_else(|| gate.now(args.name()), Ok)
}

fn seconds(args: &Args, options: &Options, key: &str) -> Result<Option<f64>> {
    let given = options.get(key);
    match Number::of(given).map(Number::to_float) {
        Some(seconds) if seconds.is_finite() => Ok(Some(seconds)),
        None if given.is_nothing() => Ok(None),
        _ => fail!("{}: '{key}' must be a number of seconds", args.name()),
    }
}
