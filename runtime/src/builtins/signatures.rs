//! Public-key signatures of messages.

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD, HEXLOWER_PERMISSIVE};
use synsema_bytecode::catalog::SignaturesBuiltin;

use super::Args;
use super::bytes::without_padding;
use crate::error::Result;
use crate::keys::{Algorithm, KeyError, PrivateKey, PublicKey};
use crate::value::Value;

pub(super) fn call(id: SignaturesBuiltin, args: &Args) -> Result<Value> {
    Ok(match id {
        SignaturesBuiltin::RsaSignSha256 => sign(args, args.content(0)?, Algorithm::Rs256)?.into(),
        SignaturesBuiltin::RsaVerifySha256 => verify(args, Algorithm::Rs256)?.into(),
        SignaturesBuiltin::EcdsaP256Sign => sign(args, args.content(0)?, Algorithm::Es256)?.into(),
        SignaturesBuiltin::EcdsaP256Verify => verify(args, Algorithm::Es256)?.into(),
    })
}

/// Signs with the private key that is the second argument.
pub(super) fn sign(args: &Args, message: &[u8], algorithm: Algorithm) -> Result<Vec<u8>> {
    let bad_key = |fault: KeyError| args.invalid(1, &fault.to_string());
    let pem = key_text(args.get(1)).map_err(|fault| args.invalid(1, &fault))?;
    let key = PrivateKey::from_pem(pem).map_err(bad_key)?;
    key.algorithm().require(algorithm).map_err(bad_key)?;
    key.sign(message).map_err(bad_key)
}

fn verify(args: &Args, algorithm: Algorithm) -> Result<bool> {
    let message = args.content(0)?;
    let bad_key = |fault: KeyError| args.invalid(2, &fault.to_string());
    let pem = key_text(args.get(2)).map_err(|fault| args.invalid(2, &fault))?;
    let key = PublicKey::from_pem(pem).map_err(bad_key)?;
    key.algorithm().require(algorithm).map_err(bad_key)?;
    Ok(match args.get(1) {
        // A header that was left out is no signature.
        Value::Nothing => false,
        Value::Bytes(signature) => key.verifies(message, signature),
        Value::Text(text) => decode_signature(text).is_some_and(|it| key.verifies(message, &it)),
        _ => return Err(args.mismatch(1, "text or bytes")),
    })
}

/// Hex goes first, since hex digits are base64 digits too.
fn decode_signature(text: &str) -> Option<Vec<u8>> {
    let digits = without_padding(text.trim());
    let encodings = [HEXLOWER_PERMISSIVE, BASE64_NOPAD, BASE64URL_NOPAD];
    encodings.iter().find_map(|encoding| encoding.decode(digits).ok())
}

/// The bytes of a key that is about to be parsed, or what is wrong with the value.
pub(super) fn key_text(key: &Value) -> Result<&[u8], String> {
    match key {
        Value::Text(text) => Ok(text.as_bytes()),
        Value::Bytes(bytes) => Ok(bytes),
        // A program could build a key around any secret, and learn the secret a few characters at
        // a time from which of its keys parse.
        Value::Secret(secret) if secret.is_joined() => {
            Err("must be one whole secret, with nothing joined to it".to_owned())
        }
        Value::Secret(secret) => Ok(secret.expose()),
        other => Err(format!("must be text, bytes or a secret, got {}", other.type_name())),
    }
}
