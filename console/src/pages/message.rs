//! The pages that say only one thing. They need no session, and show nothing of the toolbox.

use askama::Template;
use http::StatusCode;

use super::text::Text;
use crate::response::{self, Problem, Response};

#[derive(Template)]
#[template(path = "message.html")]
struct Message<'a> {
    base: &'a str,
    title: &'static str,
    text: Text,
    action: &'static str,
}

pub(crate) fn failure(base: &str, problem: &Problem) -> Response {
    let title = match problem.status {
        StatusCode::UNAUTHORIZED => "You are not signed in",
        StatusCode::FORBIDDEN => "That is not allowed",
        StatusCode::NOT_FOUND => "Nothing is here",
        status if status.is_server_error() => "The console cannot do that now",
        _ => "That cannot be done",
    };
    let text = Text::whole(&problem.cause);
    response::html(problem.status, &Message { base, title, text, action: "Go to the inbox" })
}

pub(crate) fn signed_out(base: &str) -> Response {
    let text = Text::whole("You may still be signed in at your provider");
    let message = Message { base, title: "You are signed out", text, action: "Sign in again" };
    response::html(StatusCode::OK, &message)
}
