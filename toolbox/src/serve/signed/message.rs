//! The body of a call, and of its answer.
//!
//! Invariant: arguments, ctx and results pass as the text that they came in, so that no number
//! loses a digit.

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::model::{Answer, Output, PlanState};
use crate::serve::json::member;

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
        let body = str::from_utf8(body).or(Err(Malformed::NotAnObject))?;
        if !body.trim_start().starts_with('{') {
            return Err(Malformed::NotAnObject);
        }
        let call_id = text_member(body, "call_id");
        if call_id.is_empty() {
            return Err(Malformed::NoCallId);
        }
        Ok(Self {
            call_id,
            name: text_member(body, "name"),
            arguments: object_member(body, "args"),
            ctx: object_member(body, "ctx"),
        })
    }
}

/// Empty if the member is missing or is no string.
fn text_member(body: &str, name: &str) -> String {
    member(body, name).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

/// The call checks that it is an object, and says what is wrong with anything else.
fn object_member(body: &str, name: &str) -> String {
    match member(body, name) {
        None | Some("null") => "{}".to_owned(),
        Some(json) => json.to_owned(),
    }
}

pub(super) fn answer(answer: Answer) -> String {
    #[derive(Serialize)]
    struct Body {
        #[serde(skip_serializing_if = "Option::is_none")]
        output: Option<Output>,
        #[serde(skip_serializing_if = "Option::is_none")]
        error: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        plan: Option<Value>,
    }

    let plan = answer.plan.map(|plan| {
        let state = if plan.is_pending { PlanState::Pending } else { PlanState::Applied };
        json!({"id": plan.id, "state": state})
    });
    let body = match answer.result {
        Ok(output) => Body { output: Some(output), error: None, plan },
        Err(cause) => Body { output: None, error: Some(cause.to_string()), plan },
    };
    serde_json::to_string(&body)
        .unwrap_or_else(|cause| json!({"error": cause.to_string()}).to_string())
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
