//! A request as `test_requests` gives it.

use url::form_urlencoded;

use crate::builtins::Decoder;
use crate::gate::net::ShownRequest;
use crate::value::{Map, Value};

const FORM_TYPE: &str = "application/x-www-form-urlencoded";

pub(super) fn to_value(request: &ShownRequest) -> Value {
    let mut map = Map::new();
    map.insert("method", request.method.as_str());
    map.insert("url", request.url.as_str());
    map.insert("headers", headers(request));

    let Ok(body) = str::from_utf8(&request.body) else {
        map.insert("body", request.body.clone());
        return map.into();
    };
    map.insert("body", body);
    if is_form(request) {
        let mut form = Map::new();
        for (name, value) in form_urlencoded::parse(&request.body) {
            form.insert(&*name, &*value);
        }
        map.insert("form", form);
    } else if let Ok(json) = Decoder::new(false).decode(body) {
        map.insert("json", json);
    }
    map.into()
}

/// A header that was given twice, in two letter cases, is joined as a server would join it.
fn headers(request: &ShownRequest) -> Map {
    let mut headers = Map::new();
    for (name, value) in &request.headers {
        let joined = match headers.get_str(name).and_then(Value::as_str) {
            Some(earlier) => format!("{earlier}, {value}"),
            None => value.clone(),
        };
        headers.insert(name.as_str(), joined);
    }
    headers
}

fn is_form(request: &ShownRequest) -> bool {
    let content_type = request.headers.iter().find(|(name, _)| name == "content-type");
    content_type.is_some_and(|(_, value)| value.to_ascii_lowercase().starts_with(FORM_TYPE))
}
