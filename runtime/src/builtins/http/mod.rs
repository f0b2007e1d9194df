//! The HTTP builtins: arguments become a [`Request`], the gate sends
//! it, and its outcome becomes a map.

mod body;
mod mask;
mod multipart;
mod opener;
mod parts;
mod placeholders;
mod response;
#[cfg(test)]
mod tests;
mod unescape;

use synsema_bytecode::catalog::HttpBuiltin;

pub(super) use self::body::encode_body;
pub(super) use self::parts::form_encode;
pub(super) use self::placeholders::refuse_placeholder;

use self::mask::Mask;
use self::opener::SecretForm;
use self::parts::Parts;
use super::{Args, Options, before_step};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::net::{Request, Sending};
use crate::value::{Map, Value};
use crate::vm::Vm;

pub(super) fn call(id: HttpBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    let at = |position| args.get(position);
    let parts = match id {
        HttpBuiltin::Header => return Ok(response::header(&args.map(0)?, args.text(1)?).into()),
        HttpBuiltin::MultipartEncode => return Ok(multipart::encode(args)?.into()),
        HttpBuiltin::HttpGet => {
            Parts { headers: at(1), query: at(2), timeout: at(3), ..Parts::new("GET", args, 0)? }
        }
        HttpBuiltin::HttpPost | HttpBuiltin::HttpPut => Parts {
            body: at(1),
            headers: at(2),
            timeout: at(3),
            form: at(4),
            ..Parts::new(if id == HttpBuiltin::HttpPut { "PUT" } else { "POST" }, args, 0)?
        },
        HttpBuiltin::HttpDelete => {
            Parts { headers: at(1), timeout: at(2), ..Parts::new("DELETE", args, 0)? }
        }
        HttpBuiltin::Http | HttpBuiltin::HttpBytes => http_parts(args)?,
        HttpBuiltin::Fetch => fetch_parts(args)?,
    };
    let mut request = request(&parts, args.name(), vm.gate)?;
    vm.gate.hold_if_way_out(&mut request)?;
    if vm.gate.is_step(&request) {
        before_step(args, vm)?;
    }
    let mask = Mask::of(request.secrets(), vm.gate)?;
    let outcome = match vm.gate.send(args.name(), &request)? {
        Sending::Answered(outcome) => outcome,
        Sending::Pending(delivery) => vm.wait_for(|| delivery.wait())?,
    };
    Ok(match id {
        HttpBuiltin::HttpBytes => response::with_bytes(outcome, &mask),
        _ => response::with_text(outcome, &mask),
    }
    .into())
}

fn request(parts: &Parts, builtin: &str, gate: &mut Gate) -> Result<Request> {
    let named = |fault| Error::new(format!("{builtin}: {fault}"));
    let mut request = parts.request(SecretForm::Content).map_err(named)?;
    if gate.may_show_requests() && !request.secrets().is_empty() {
        request.set_redacted(parts.request(SecretForm::Placeholder).map_err(named)?);
    }
    placeholders::check(parts, gate).map_err(named)?;
    Ok(request)
}

fn http_parts<'a>(args: &'a Args) -> Result<Parts<'a>> {
    Ok(Parts {
        headers: args.get(2),
        query: args.get(3),
        body: args.get(4),
        timeout: args.get(5),
        form: args.get(6),
        ..Parts::new(args.text(0)?, args, 1)?
    })
}

/// The second argument of `fetch` is either its options or, in the deprecated form, the method.
fn fetch_parts<'a>(args: &'a Args) -> Result<Parts<'a>> {
    let plain = Parts { timeout_in_headers: false, ..Parts::new("GET", args, 0)? };
    let named_method = args.named("method").unwrap_or(&Value::Nothing);
    let headers = args.get(2);
    let body = args.get(3);
    let timeout = args.get(4);
    let method = match (args.get(1), named_method) {
        (Value::Map(options), _) => {
            if [named_method, headers, body, timeout].iter().any(|value| !value.is_nothing()) {
                fail!("fetch: no argument may follow the options map; put it in the map");
            }
            return with_options(plain, args, options);
        }
        (method, Value::Nothing) | (Value::Nothing, method) => method,
        _ => fail!("fetch: 'method' is given both by position and by name"),
    };
    Ok(Parts { method: fetch_method(method)?, headers, body, timeout, ..plain })
}

fn with_options<'a>(plain: Parts<'a>, args: &Args, options: &'a Map) -> Result<Parts<'a>> {
    let known = ["method", "headers", "body", "form", "timeout"];
    Options::read_refusing(args, 1, &known, &["tls_pin", "attested"])?;
    let [method, headers, body, form, timeout] =
        known.map(|key| options.get_str(key).unwrap_or(&Value::Nothing));
    Ok(Parts { method: fetch_method(method)?, headers, body, form, timeout, ..plain })
}

fn fetch_method(method: &Value) -> Result<&str> {
    match method {
        Value::Nothing => Ok("GET"),
        Value::Text(method) => Ok(method),
        other => fail!("fetch: the method must be text, got {}", other.type_name()),
    }
}
