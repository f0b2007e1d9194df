//! From a program's values to a request.
//!
//! Invariant: no message quotes the URL or a value, since either may hold a credential.

use std::time::Duration;

use num_traits::ToPrimitive;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use synsema_bytecode::escape::visible;

use crate::builtins::{Args, json};
use crate::error::{Error, Result};
use crate::gate::net::Request;
use crate::ops;
use crate::value::{Map, Text, Value};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// What any of the builtins can say about a request. `nothing` means absent.
pub(super) struct Parts<'a> {
    pub(super) method: &'a str,
    pub(super) url: &'a str,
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
        Ok(Self {
            method,
            url: args.text(url_position)?,
            headers: &Value::Nothing,
            query: &Value::Nothing,
            body: &Value::Nothing,
            form: &Value::Nothing,
            timeout: &Value::Nothing,
            timeout_in_headers: true,
        })
    }

    pub(super) fn request(&self) -> Result<Request> {
        let mut request = Request::new(self.method, self.url)?;
        let mut timeout = seconds(self.timeout);
        for (name, value) in entries("headers", self.headers)?.iter() {
            if !(self.timeout_in_headers && name.as_str() == "timeout" && seconds(value).is_some())
            {
                request.add_header(name, &field("headers", name, value)?)?;
            } else if self.timeout.is_nothing() {
                timeout = seconds(value);
            }
        }
        if let Some(seconds) = timeout.filter(|&seconds| seconds > 0.0) {
            request.set_timeout(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        }
        request.add_query(&url_encoded("query", self.query)?);
        self.add_body(&mut request)?;
        Ok(request)
    }

    fn add_body(&self, request: &mut Request) -> Result<()> {
        match (self.body, self.form) {
            (Value::Nothing, Value::Nothing) => {}
            (Value::Nothing, form) => {
                let form = url_encoded("form", form)?;
                request.set_body(form.into(), Some("application/x-www-form-urlencoded"));
            }
            (Value::Bytes(bytes), Value::Nothing) => request.set_body(bytes.to_vec(), None),
            (body @ (Value::List(_) | Value::Map(_) | Value::Module(_)), Value::Nothing) => {
                let json = json::encode(body).map_err(|fault| Error::new(fault.to_string()))?;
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

fn url_encoded(part: &str, fields: &Value) -> Result<String> {
    let encode = |text: &str| utf8_percent_encode(text, RESERVED).to_string().replace("%20", "+");
    let fields = entries(part, fields)?;
    let pairs = fields
        .iter()
        .map(|(key, value)| Ok(format!("{}={}", encode(key), encode(&field(part, key, value)?))));
    Ok(pairs.collect::<Result<Vec<_>>>()?.join("&"))
}

fn entries(part: &str, value: &Value) -> Result<Map> {
    match value.to_map() {
        Some(map) => Ok(map),
        None if value.is_nothing() => Ok(Map::new()),
        None => fail!("'{part}' must be a map, got {}", value.type_name()),
    }
}

fn field(part: &str, key: &str, value: &Value) -> Result<Text> {
    if !is_text_or_number(value) && value.as_bool().is_none() {
        let (key, got) = (visible(key), value.type_name());
        fail!("'{key}' in '{part}' must be text, a number or a bool, got {got}");
    }
    Ok(ops::display(value))
}

fn is_text_or_number(value: &Value) -> bool {
    use Value::{Big, Decimal, Float, Int, Text};
    matches!(value, Text(_) | Int(_) | Float(_) | Big(_) | Decimal(_))
}

fn seconds(value: &Value) -> Option<f64> {
    match value {
        Value::Int(number) => number.to_f64(),
        Value::Float(number) => Some(number.get()),
        Value::Big(number) => number.to_f64(),
        Value::Decimal(number) => number.to_f64(),
        _ => None,
    }
}
