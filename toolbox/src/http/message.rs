//! The body of a call, and of its answer.
//!
//! Invariant: arguments, ctx and results pass as the text that they came in, so that no number
//! loses a digit.

use std::collections::HashMap;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value, json};

use crate::{CallError, Output};

/// What Lampson asks for.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Message {
    pub(super) call_id: String,
    /// Empty if the body names no tool.
    pub(super) name: String,
    pub(super) arguments: String,
    pub(super) ctx: String,
}

/// Why a body is no [`Message`].
#[derive(Debug, thiserror::Error)]
pub(super) enum Malformed {
    #[error("the body is not JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("the body is not a JSON object in UTF-8")]
    NotAnObject,
    #[error("the body needs a `call_id`, which is a text that is not empty")]
    NoCallId,
}

impl Message {
    pub(super) fn parse(body: &[u8]) -> Result<Self, Malformed> {
        serde_json::from_slice::<IgnoredAny>(body)?;
        let members = str::from_utf8(body).ok().and_then(members).ok_or(Malformed::NotAnObject)?;
        let text = |name| serde_json::from_str::<String>(members.get(name)?).ok();
        let object = |name| members.get(name).copied().filter(|&it| it != "null").unwrap_or("{}");
        Ok(Self {
            call_id: text("call_id").filter(|id| !id.is_empty()).ok_or(Malformed::NoCallId)?,
            name: text("name").unwrap_or_default(),
            arguments: object("args").to_owned(),
            ctx: object("ctx").to_owned(),
        })
    }
}

/// The text of each member, if this valid JSON is an object.
fn members(json: &str) -> Option<HashMap<String, &str>> {
    let mut rest = json.trim_start().strip_prefix('{')?.trim_start();
    let mut members = HashMap::new();
    while !rest.starts_with('}') {
        let (name, _, after_name) = first_value::<String>(rest.trim_start_matches(','))?;
        let (_, text, after_value) = first_value::<IgnoredAny>(after_name.strip_prefix(':')?)?;
        members.insert(name, text);
        rest = after_value;
    }
    Some(members)
}

/// The value that `json` starts with, its text, and the text after it.
fn first_value<T: DeserializeOwned>(json: &str) -> Option<(T, &str, &str)> {
    let mut values = Deserializer::from_str(json).into_iter();
    let value = values.next()?.ok()?;
    let (text, rest) = json.split_at_checked(values.byte_offset())?;
    Some((value, text.trim_start(), rest.trim_start()))
}

pub(super) fn answer(result: Result<Output, CallError>) -> String {
    let output = match result {
        Ok(Output::Text(text)) => Value::String(text).to_string(),
        Ok(Output::Json(json)) => json,
        Err(cause) => return error(&cause),
    };
    format!(r#"{{"output":{output}}}"#)
}

pub(super) fn error(cause: &impl ToString) -> String {
    json!({"error": cause.to_string()}).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_keep_their_text_however_the_body_is_laid_out() {
        let arguments = r#"{"n": 123456789012345678901234567890.10, "ctx": "}, \"ctx\": {"}"#;
        let body = format!(
            "\r\n{{ \"n\":1,\"call\\u005fid\" :\t\"ñ\" ,\n\"args\": {arguments} , \"ctx\":null}} "
        );
        let wanted = Message {
            call_id: "ñ".into(),
            name: String::new(),
            arguments: arguments.into(),
            ctx: "{}".into(),
        };
        assert_eq!(Message::parse(body.as_bytes()).unwrap(), wanted);
    }
}
