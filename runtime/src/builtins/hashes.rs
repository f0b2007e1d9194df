//! Hashes and message authentication codes.
//!
//! Invariant: a comparison takes a time that depends on lengths only, and no message quotes a key.

use data_encoding::{BASE64_NOPAD, HEXLOWER, HEXLOWER_PERMISSIVE};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256, Sha512};
use subtle::ConstantTimeEq;
use synsema_bytecode::catalog::HashesBuiltin;

use super::Args;
use super::bytes::without_padding;
use crate::error::{Error, Result};
use crate::value::Value;

pub(super) fn call(id: HashesBuiltin, args: &Args) -> Result<Value> {
    let content = |position| content(args, position);
    let plain = |position| plain_content(args, position);
    Ok(match id {
        HashesBuiltin::Sha256 => Sha256::digest(plain(0)?).to_vec().into(),
        HashesBuiltin::Sha512 => Sha512::digest(plain(0)?).to_vec().into(),
        HashesBuiltin::Hmac => algorithm(args, 2)?(content(0)?, content(1)?)?.into(),
        HashesBuiltin::HmacSha256 => {
            HEXLOWER.encode(&sign::<Hmac<Sha256>>(content(0)?, content(1)?)?).into()
        }
        HashesBuiltin::VerifyHmac => verify_hmac(args)?.into(),
        HashesBuiltin::ConstantTimeEq => same(content(0)?, content(1)?).into(),
    })
}

fn verify_hmac(args: &Args) -> Result<bool> {
    let expected = algorithm(args, 3)?(content(args, 0)?, content(args, 2)?)?;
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

type Signer = fn(data: &[u8], key: &[u8]) -> Result<Vec<u8>>;

fn algorithm(args: &Args, position: usize) -> Result<Signer> {
    let name = args.get(position);
    match if name.is_nothing() { Some("sha256") } else { name.as_str() } {
        Some("sha256") => Ok(sign::<Hmac<Sha256>>),
        Some("sha512") => Ok(sign::<Hmac<Sha512>>),
        _ => Err(args.invalid(position, "must be \"sha256\" or \"sha512\"")),
    }
}

fn sign<M: Mac + KeyInit>(data: &[u8], key: &[u8]) -> Result<Vec<u8>> {
    let mac = M::new_from_slice(key).map_err(|fault| Error::new(format!("hmac: {fault}")))?;
    Ok(mac.chain_update(data).finalize().into_bytes().to_vec())
}

fn same(left: &[u8], right: &[u8]) -> bool {
    left.ct_eq(right).into()
}

fn content<'a>(args: &'a Args, position: usize) -> Result<&'a [u8]> {
    match args.get(position) {
        Value::Secret(secret) => Ok(secret.expose()),
        _ => plain_content(args, position),
    }
}

fn plain_content<'a>(args: &'a Args, position: usize) -> Result<&'a [u8]> {
    match args.get(position) {
        Value::Text(text) => Ok(text.as_bytes()),
        Value::Bytes(bytes) => Ok(bytes),
        _ => Err(args.mismatch(position, "text or bytes")),
    }
}
