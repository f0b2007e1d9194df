//! The style sheet, the script and the icon, which are part of the binary.

use http::StatusCode;

use crate::response::{self, Response};

const STYLE: &str = concat!(
    include_str!("../assets/frame.css"),
    include_str!("../assets/content.css"),
    include_str!("../assets/reach.css"),
);

pub(crate) fn find(name: &str) -> Option<Response> {
    let (content_type, text) = match name {
        "console.css" => ("text/css; charset=utf-8", STYLE),
        "console.js" => ("text/javascript; charset=utf-8", include_str!("../assets/console.js")),
        "icon.svg" => ("image/svg+xml", include_str!("../assets/icon.svg")),
        _ => return None,
    };
    Some(response::text(StatusCode::OK, content_type, text.to_owned()))
}
