//! Making secrets, and asking the gate to open one.

use std::rc::Rc;

use data_encoding::BASE64;
use synsema_bytecode::catalog::SecretsBuiltin;

use super::Args;
use super::http::{form_encode, refuse_placeholder};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ops;
use crate::value::{Piece, Secret, Value};

pub(super) fn call(id: SecretsBuiltin, args: &Args, gate: &mut Gate) -> Result<Value> {
    // Once the user is encoded into a secret, the request's own check cannot see it.
    if matches!(id, SecretsBuiltin::Basic | SecretsBuiltin::OauthBasic) {
        refuse_placeholder(args.text(0)?, gate)
            .map_err(|fault| Error::new(format!("{}: {fault}", args.name())))?;
    }
    let result = evaluate(id, args, gate)?;
    if let Value::Secret(secret) = &result {
        gate.note_secret(secret.name());
    }
    Ok(result)
}

fn evaluate(id: SecretsBuiltin, args: &Args, gate: &mut Gate) -> Result<Value> {
    match id {
        SecretsBuiltin::Secret => secret(args, gate),
        SecretsBuiltin::AsSecret => as_secret(args),
        SecretsBuiltin::Bearer => Ok(prefixed("Bearer ", credential(args, 0)?)?.into()),
        SecretsBuiltin::Basic if args.text(0)?.contains(':') => {
            Err(args.invalid(0, "must not hold a `:`"))
        }
        SecretsBuiltin::Basic => basic(args.text(0)?, credential(args, 1)?),
        SecretsBuiltin::OauthBasic => {
            let id = form_encode(args.text(0)?.as_bytes());
            basic(&id, credential(args, 1)?.encoded(form_encode).into())
        }
        SecretsBuiltin::Reveal => match args.get(0) {
            Value::Secret(secret) => gate.reveal(secret),
            other => fail!("reveal expects a secret, got {}", other.type_name()),
        },
    }
}

fn secret(args: &Args, gate: &mut Gate) -> Result<Value> {
    let name = args.text(0)?;
    let default = args.given(1);
    let to_seal = default.filter(|it| !matches!(it, Value::Nothing | Value::Secret(_)));
    match gate.secret(name, to_seal.map(ops::display).as_deref())? {
        Some(secret) => Ok(secret.into()),
        None => default.cloned().ok_or_else(|| Gate::undefined_variable("secret", name)),
    }
}

fn as_secret(args: &Args) -> Result<Value> {
    let label = args.optional_text(1)?.unwrap_or("sealed").into();
    match args.get(0) {
        secret @ Value::Secret(_) => Ok(secret.clone()),
        Value::Text(text) => Ok(Secret::seal(label, text.as_bytes(), true).into()),
        Value::Bytes(bytes) => Ok(Secret::seal(label, bytes, false).into()),
        _ => Err(args.mismatch(0, "text or bytes")),
    }
}

/// Plain text is sealed under the builtin's name.
fn credential(args: &Args, position: usize) -> Result<Rc<Secret>> {
    match args.get(position) {
        Value::Secret(secret) => Ok(Rc::clone(secret)),
        Value::Text(text) => Ok(Secret::seal(args.name().into(), text.as_bytes(), true).into()),
        _ => Err(args.mismatch(position, "a secret or text")),
    }
}

fn basic(user: &str, password: Rc<Secret>) -> Result<Value> {
    let pair = prefixed(&format!("{user}:"), password)?.encoded(|pair| BASE64.encode(pair));
    Ok(prefixed("Basic ", pair.into())?.into())
}

fn prefixed(prefix: &str, secret: Rc<Secret>) -> Result<Secret> {
    Secret::join(&[Piece::Plain(prefix.into()), Piece::Sealed(secret)])
}
