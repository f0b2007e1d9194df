//! Who has which tool and what each can touch, as a drawing and as a table.

mod drawing;

use askama::Template;
use http::StatusCode;
use synsema_toolbox::internal::Reach;

use super::text::Text;
use super::{Frame, Tab, Visit, tools};
use crate::response::{self, Problem, Response};
use drawing::Drawing;

#[derive(Template)]
#[template(path = "reach.html")]
struct ReachPage<'a> {
    frame: Frame<'a>,
    reach: &'a Reach,
    drawing: Drawing,
}

pub(super) fn show(visit: &Visit) -> Result<Response, Problem> {
    let reach = visit.desk.reach()?;
    let drawing = Drawing::new(&reach, visit.site.base());
    let page = ReachPage { frame: visit.frame(Tab::Reach), reach: &reach, drawing };
    Ok(response::html(StatusCode::OK, &page))
}
