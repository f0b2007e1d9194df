//! Hashes and message authentication codes.
//!
//! Invariant: a comparison takes a time that depends on lengths only, and no message quotes a key.

use data_encoding::{BASE64_NOPAD, HEXLOWER, HEXLOWER_PERMISSIVE};
use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use num_bigint::BigInt;
use sha2::{Digest, Sha256, Sha512, Sha512_256};
use subtle::ConstantTimeEq;
use synsema_bytecode::catalog::HashesBuiltin;
use xxhash_rust::xxh3::xxh3_64;

use super::Args;
use super::bytes::without_padding;
use super::collections::Spelling;
use crate::error::{Error, Result};
use crate::value::Value;

/// HKDF gives at most 255 digests.
const MAX_DERIVED_BYTES: usize = 255 * 32;

pub(super) fn call(id: HashesBuiltin, args: &Args) -> Result<Value> {
    let content = |position| opened(args, position);
    Ok(match id {
        HashesBuiltin::Sha256 => Sha256::digest(args.content(0)?).to_vec().into(),
        HashesBuiltin::Sha512 => Sha512::digest(args.content(0)?).to_vec().into(),
        HashesBuiltin::Sha512_256 => Sha512_256::digest(args.content(0)?).to_vec().into(),
        HashesBuiltin::Hmac => algorithm(args, 2)?(content(0)?, content(1)?)?.into(),
        HashesBuiltin::HmacSha256 => {
            HEXLOWER.encode(&sign::<Hmac<Sha256>>(content(0)?, content(1)?)?).into()
        }
        HashesBuiltin::VerifyHmac => verify_hmac(args)?.into(),
        HashesBuiltin::ConstantTimeEq => same(content(0)?, content(1)?).into(),
        HashesBuiltin::HkdfSha256 => derive_key(args)?,
        HashesBuiltin::Hash => hash(args.get(0))?,
    })
}

fn derive_key(args: &Args) -> Result<Value> {
    let out_of_range = || args.invalid(3, &format!("must be from 1 to {MAX_DERIVED_BYTES}"));
    let mut derived = match args.natural(3)? {
        length @ 1..=MAX_DERIVED_BYTES => vec![0; length],
        _ => return Err(out_of_range()),
    };
    let extracted = Hkdf::<Sha256>::new(Some(args.content(1)?), opened(args, 0)?);
    extracted.expand(args.content(2)?, &mut derived).map_err(|_| out_of_range())?;
    Ok(match args.get(0) {
        Value::Secret(key) => key.derived(&derived).into(),
        _ => derived.into(),
    })
}

fn hash(value: &Value) -> Result<Value> {
    let mut spelling = Spelling::default();
    if !spelling.spell(value) {
        fail!("hash: a secret or a task has no hash");
    }
    Ok(BigInt::from(xxh3_64(&spelling.bytes)).into())
}

fn verify_hmac(args: &Args) -> Result<bool> {
    let expected = algorithm(args, 3)?(opened(args, 0)?, opened(args, 2)?)?;
    match args.get(1) {
        Value::Nothing => Ok(false),
        Value::Bytes(signature) => Ok(same(signature, &expected)),
        Value::Text(signature) => {
            Ok(read_signature(signature, expected.len()).is_some_and(|it| same(&it, &expected)))
        }
        _ => Err(args.mismatch(1, "text or bytes")),
    }
}

/// Reads the forms that webhooks send. Hex digits are base64 digits too, so the length decides.
fn read_signature(text: &str, mac_length: usize) -> Option<Vec<u8>> {
    let text = text.trim();
    let text =
        text.strip_prefix("sha256=").or_else(|| text.strip_prefix("sha512=")).unwrap_or(text);
    if text.len() == 2 * mac_length {
        HEXLOWER_PERMISSIVE.decode(text.as_bytes()).ok()
    } else {
        BASE64_NOPAD.decode(without_padding(text)).ok()
    }
}

pub(super) type Signer = fn(data: &[u8], key: &[u8]) -> Result<Vec<u8>>;

fn algorithm(args: &Args, position: usize) -> Result<Signer> {
    let name = args.get(position);
    match if name.is_nothing() { Some("sha256") } else { name.as_str() } {
        Some("sha256") => Ok(sign::<Hmac<Sha256>>),
        Some("sha512") => Ok(sign::<Hmac<Sha512>>),
        _ => Err(args.invalid(position, "must be \"sha256\" or \"sha512\"")),
    }
}

pub(super) fn sign<M: Mac + KeyInit>(data: &[u8], key: &[u8]) -> Result<Vec<u8>> {
    let mac = M::new_from_slice(key).map_err(|fault| Error::new(format!("hmac: {fault}")))?;
    Ok(mac.chain_update(data).finalize().into_bytes().to_vec())
}

pub(super) fn same(left: &[u8], right: &[u8]) -> bool {
    left.ct_eq(right).into()
}

/// Text, bytes, or the content of a secret.
pub(super) fn opened<'a>(args: &'a Args, position: usize) -> Result<&'a [u8]> {
    match args.get(position) {
        Value::Secret(secret) => Ok(secret.expose()),
        _ => args.content(position),
    }
}
