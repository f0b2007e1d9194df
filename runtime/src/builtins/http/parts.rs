//! From a program's values to a request.
//!
//! Invariant: no message quotes the URL or a value, since either may hold a credential.

use std::time::Duration;

use percent_encoding::percent_encode;
use synsema_bytecode::escape::visible;

use super::opener::{Opener, SecretForm};
use crate::builtins::text::url::ENCODED;
use crate::builtins::{Args, json};
use crate::error::{Error, Result};
use crate::gate::net::Request;
use crate::ops::{self, Number};
use crate::value::{Map, Text, Value};

/// What any of the builtins can say about a request. `nothing` means absent.
pub(super) struct Parts<'a> {
    pub(super) method: &'a str,
    pub(super) url: &'a Value,
    pub(super) headers: &'a Value,
    pub(super) query: &'a Value,
    pub(super) body: &'a Value,
    pub(super) form: &'a Value,
    pub(super) timeout: &'a Value,
    /// Whether `{"timeout": 5}` among the headers is the timeout, as its author surely meant.
    pub(super) timeout_in_headers: bool,
}

impl<'a> Parts<'a> {
    pub(super) fn new(method: &'a str, args: &'a Args, url_position: usize) -> Result<Self> {
        let url = args.get(url_position);
        if !matches!(url, Value::Secret(_)) {
            args.text(url_position)?;
        }
        Ok(Self {
            method,
            url,
            headers: &Value::Nothing,
            query: &Value::Nothing,
            body: &Value::Nothing,
            form: &Value::Nothing,
            timeout: &Value::Nothing,
            timeout_in_headers: true,
        })
    }

    pub(super) fn request(&self, secret_form: SecretForm) -> Result<Request> {
        let mut in_headers = Opener::new(secret_form);
        let mut elsewhere = Opener::new(secret_form);
        if matches!(self.url, Value::Secret(url) if !closes_host(url.plain_start())) {
            fail!(
                "a secret in a URL must come after the host and the `/`, `?` or `#` that ends it"
            );
        }
        let mut request = Request::new(self.method, &opened_text(self.url, &mut elsewhere)?)?;
        let mut timeout = seconds(self.timeout);
        for (name, value) in entries("headers", self.headers)?.iter() {
            if !(self.timeout_in_headers && name.as_str() == "timeout" && seconds(value).is_some())
            {
                request.add_header(name, &field("headers", name, value, &mut in_headers)?)?;
            } else if self.timeout.is_nothing() {
                timeout = seconds(value);
            }
        }
        if let Some(seconds) = timeout.filter(|&seconds| seconds > 0.0) {
            request.set_timeout(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        request.add_query(&url_encoded("query", self.query, &mut elsewhere)?);
        self.add_body(&mut request, &mut elsewhere)?;
        if let Some(unbound) = elsewhere.secrets.iter().find(|secret| !secret.is_wholly_bound()) {
            fail!(
                "{} holds an unbound secret, which can go only in a header; bind it with \
                 `require secret(…) for net(…)`",
                visible(&unbound.to_string())
            );
        }
        request.set_secrets([in_headers.secrets, elsewhere.secrets].concat());
        Ok(request)
    }

    fn add_body(&self, request: &mut Request, opener: &mut Opener) -> Result<()> {
        match (self.body, self.form) {
            (Value::Nothing, Value::Nothing) => {}
            (Value::Nothing, form) => {
                let form = url_encoded("form", form, opener)?;
                request.set_body(form.into(), Some("application/x-www-form-urlencoded"));
            }
            (Value::Bytes(bytes), Value::Nothing) => request.set_body(bytes.to_vec(), None),
            (Value::Secret(secret), Value::Nothing) => {
                request.set_body(opener.bytes(secret).to_vec(), None);
            }
            (body @ (Value::List(_) | Value::Map(_) | Value::Module(_)), Value::Nothing) => {
                let json = json::encode_with_secrets(body, &mut |secret| opener.value(secret))
                    .map_err(|fault| Error::new(fault.to_string()))?;
                request.set_body(json.into(), Some("application/json"));
            }
            (body, Value::Nothing) if is_text_or_number(body) => {
                request.set_body(ops::display(body).as_bytes().to_vec(), None);
            }
            (body, Value::Nothing) => fail!(
                "'body' must be text, bytes, a number, a map or a list, got {}",
                body.type_name()
            ),
            _ => fail!("give 'body' or 'form', not both"),
        }
        Ok(())
    }
}

/// Whether nothing that follows this start of a URL can change its scheme or its host.
fn closes_host(start: &str) -> bool {
    let after_scheme = start.split_once(':').and_then(|(_, rest)| rest.strip_prefix("//"));
    after_scheme.is_some_and(|rest| rest.contains(['/', '?', '#']))
}

/// A key or a value of a query or a form.
pub(in crate::builtins) fn form_encode(bytes: &[u8]) -> String {
    percent_encode(bytes, ENCODED).to_string().replace("%20", "+")
}

fn url_encoded(part: &str, fields: &Value, opener: &mut Opener) -> Result<String> {
    let mut pairs = Vec::new();
    for (key, value) in entries(part, fields)?.iter() {
        let mut encoded = form_encode(field(part, key, value, opener)?.as_bytes());
        if let Value::Secret(secret) = value
            && opener.form == SecretForm::Placeholder
        {
            // A placeholder is for a person to read, so only the text around it stays encoded.
            for placeholder in secret.placeholders() {
                encoded = encoded.replace(&form_encode(placeholder.as_bytes()), &placeholder);
            }
        }
        pairs.push(format!("{}={encoded}", form_encode(key.as_bytes())));
    }
    Ok(pairs.join("&"))
}

fn entries(part: &str, value: &Value) -> Result<Map> {
    match value.to_map() {
        Some(map) => Ok(map),
        None if value.is_nothing() => Ok(Map::new()),
        None => fail!("'{part}' must be a map, got {}", value.type_name()),
    }
}

fn field(part: &str, key: &str, value: &Value, opener: &mut Opener) -> Result<Text> {
    if !is_text_or_number(value) && !matches!(value, Value::True | Value::False | Value::Secret(_))
    {
        let key = visible(key);
        let got = value.type_name();
        fail!("'{key}' in '{part}' must be text, a number, a bool or a secret, got {got}");
    }
    opened_text(value, opener)
}

/// A value's display form, or what the opener gives for a secret.
fn opened_text(value: &Value, opener: &mut Opener) -> Result<Text> {
    let Value::Secret(secret) = value else { return Ok(ops::display(value)) };
    let Ok(text) = str::from_utf8(opener.bytes(secret)) else {
        fail!("a secret that holds bytes other than UTF-8 can be sent only in the body")
    };
    Ok(text.into())
}

fn is_text_or_number(value: &Value) -> bool {
    matches!(value, Value::Text(_)) || Number::of(value).is_some()
}

fn seconds(value: &Value) -> Option<f64> {
    Number::of(value).map(Number::to_float)
}
