//! The JSON routes, for an application's own pages or chat buttons.

use http::header::WWW_AUTHENTICATE;
use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::json;
use synsema_toolbox::internal::{Desk, PlanGroup};
use synsema_toolbox::{Plan, PlanId, Preview};

use crate::form::Form;
use crate::response::{self, Problem, Request, Response};

#[derive(Serialize)]
struct Listing {
    plans: Vec<Plan>,
    /// The `after` of the next page.
    next: Option<String>,
}

/// What `tools plans ID --json` prints, and what this person can do with it.
#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    preview: Preview,
    can: Vec<&'static str>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct Rejection {
    reason: Option<String>,
}

pub(crate) fn answer(
    desk: &Desk,
    request: &Request,
    route: &[&str],
    query: &Form,
) -> Result<Response, Problem> {
    match (request.method(), route) {
        (&Method::GET, ["plans"]) => list(desk, query),
        (&Method::GET, ["plans", id]) => show(desk, &PlanId::from(*id)),
        (&Method::POST, ["plans", id, verb]) => {
            let id = PlanId::from(*id);
            match *verb {
                "commit" => desk.commit(&id)?,
                "reject" => desk.reject(&id, rejection(request.body())?.reason.as_deref())?,
                "undo" => desk.undo(&id)?,
                _ => return Err(Problem::no_such_page()),
            }
            show(desk, &id)
        }
        (_, ["plans"] | ["plans", _] | ["plans", _, "commit" | "reject" | "undo"]) => {
            Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, "GET reads, and POST decides"))
        }
        _ => Err(Problem::no_such_page()),
    }
}

pub(crate) fn failure(problem: Problem) -> Response {
    let body = json!({"error": problem.cause}).to_string();
    let mut response = response::text(problem.status, "application/json", body);
    if problem.status == StatusCode::UNAUTHORIZED {
        response::add_header(&mut response, WWW_AUTHENTICATE, "Bearer");
    }
    response
}

fn list(desk: &Desk, query: &Form) -> Result<Response, Problem> {
    let group = query.parsed("state")?.unwrap_or(PlanGroup::Waiting);
    let page = desk.plans(group, &query.filter(), query.parsed("after")?)?;
    success(&Listing { plans: page.items, next: page.next.map(|next| next.to_string()) })
}

fn show(desk: &Desk, id: &PlanId) -> Result<Response, Problem> {
    let opened = desk.plan(id)?;
    let verbs =
        [("commit", opened.can_commit), ("reject", opened.can_reject), ("undo", opened.can_undo)];
    let can = verbs.into_iter().filter(|&(_, can)| can).map(|(verb, _)| verb).collect();
    success(&Shown { preview: opened.preview, can })
}

fn rejection(body: &[u8]) -> Result<Rejection, Problem> {
    if body.is_empty() {
        return Ok(Rejection::default());
    }
    serde_json::from_slice(body).map_err(|fault| Problem::bad_request(format!("bad body: {fault}")))
}

fn success(value: &impl Serialize) -> Result<Response, Problem> {
    let json = serde_json::to_string(value).map_err(std::io::Error::from)?;
    Ok(response::text(StatusCode::OK, "application/json", json))
}
