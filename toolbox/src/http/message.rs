//! The body of a call, and of its answer.
//!
//! Invariant: arguments, ctx and results pass as the text that they came in, so that no number
//! loses a digit.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::json_text::member;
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
        let body = str::from_utf8(body).ok().filter(|json| json.trim_start().starts_with('{'));
        let body = body.ok_or(Malformed::NotAnObject)?;
        let text = |name| serde_json::from_str::<String>(member(body, name)?).ok();
        let object = |name| member(body, name).filter(|&it| it != "null").unwrap_or("{}");
        Ok(Self {
            call_id: text("call_id").filter(|id| !id.is_empty()).ok_or(Malformed::NoCallId)?,
            name: text("name").unwrap_or_default(),
            arguments: object("args").to_owned(),
            ctx: object("ctx").to_owned(),
        })
    }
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
