//! Refusing to send `secret(NAME)` where the secret itself was meant.
//!
//! Invariant: only text that the program already knows is looked at, so a refusal tells nothing
//! about the value of a host's secret.

use data_encoding::BASE64;
use percent_encoding::percent_decode_str;
use synsema_bytecode::escape::visible;
use url::form_urlencoded;

use super::parts::Parts;
use crate::error::Result;
use crate::gate::Gate;
use crate::value::Value;

/// A placeholder counts anywhere in a header or a URL's path. In a query, a form or a body it
/// counts only as a whole value, since a message may well mention one.
pub(super) fn check(parts: &Parts, gate: &Gate) -> Result<()> {
    if !gate.has_made_secrets() {
        return Ok(());
    }
    for url in known_texts(parts.url) {
        let (location, query) = url.split_once('?').unwrap_or((url, ""));
        refuse_placeholder(&percent_decode_str(location).decode_utf8_lossy(), gate)?;
        for (_, value) in form_urlencoded::parse(query.as_bytes()) {
            refuse_if_whole(&value, gate)?;
        }
    }
    for header in known_texts(parts.headers) {
        refuse_placeholder(header, gate)?;
        if let Some(digits) = header.strip_prefix("Basic ")
            && let Ok(pair) = BASE64.decode(digits.as_bytes())
        {
            refuse_placeholder(&String::from_utf8_lossy(&pair), gate)?;
        }
    }
    for value in [parts.query, parts.form, parts.body].into_iter().flat_map(known_texts) {
        refuse_if_whole(value, gate)?;
    }
    Ok(())
}

/// Fails if the text holds the placeholder of a secret that this run has made, in any letter case.
pub(in crate::builtins) fn refuse_placeholder(text: &str, gate: &Gate) -> Result<()> {
    for after_opening in text.to_lowercase().split("secret(").skip(1) {
        if let Some((name, _)) = after_opening.split_once(')')
            && let Some(name) = gate.made_secret(name)
        {
            fail!(
                "the placeholder secret({}) would be sent in place of its value; pass the secret \
                 itself, which only `+`, a template, `trim`, `bearer` and `basic` keep sealed",
                visible(name)
            );
        }
    }
    Ok(())
}

fn refuse_if_whole(value: &str, gate: &Gate) -> Result<()> {
    let value = value.trim();
    match value.split_once('(') {
        Some((word, rest))
            if word.eq_ignore_ascii_case("secret")
                && rest.find(')') == rest.len().checked_sub(1) =>
        {
            refuse_placeholder(value, gate)
        }
        _ => Ok(()),
    }
}

/// The texts in a value at any depth, with those that the program itself put into a secret.
fn known_texts(value: &Value) -> Vec<&str> {
    let mut texts = Vec::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::Text(text) => texts.push(text.as_str()),
            Value::List(items) => pending.extend(items.iter()),
            Value::Map(map) => pending.extend(map.values()),
            Value::Secret(secret) => {
                texts.push(secret.plain_start());
                let sealed = secret.parts().iter().filter(|part| !part.source.is_variable);
                texts.extend(sealed.filter_map(|part| str::from_utf8(part.expose()).ok()));
            }
            _ => {}
        }
    }
    texts
}
