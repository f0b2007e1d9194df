//! The guards that every request passes, in order: its host, its session, and for a change its origin and token.
//!
//! Invariant: a page is handed a [`Visit`] only after those, and only a POST reaches what changes anything.

use std::io;

use http::header::{ORIGIN, SET_COOKIE};
use http::{HeaderMap, Method, StatusCode};
use synsema_toolbox::internal::{DeskError, Pages};
use synsema_toolbox::{Actor, Admin, Toolbox};

use crate::entrance::Entrance;
use crate::form::Form;
use crate::pages::{self, Visit, message};
use crate::response::{self, Problem, Request, Response};
use crate::sessions::{Session, Sessions};
use crate::site::{Cookie, Site};
use crate::verification::Verifier;
use crate::{api, assets, secret};

pub(crate) struct App {
    admin: Admin,
    site: Site,
    entrance: Entrance,
    sessions: Sessions,
    verifier: Verifier,
    tell: fn(&str),
}

impl Pages for App {
    fn has_session(&self, headers: &HeaderMap) -> bool {
        self.session(headers).is_some()
    }

    fn respond(&self, request: &Request) -> Response {
        if !self.site.is_host_of(request.headers()) {
            return self
                .refuse(StatusCode::FORBIDDEN, "the console does not answer to this `Host`");
        }
        let segments = self.site.segments(request.uri().path());
        let query = Form::parse(request.uri().query().unwrap_or_default().as_bytes());
        let answer = match segments.as_deref() {
            Some(["api", route @ ..]) => {
                let answer = self.answer_api(request, route, &query);
                return answer.unwrap_or_else(|problem| api::failure(self.keep_cause(problem)));
            }
            Some(route) => self.answer_browser(request, route, query),
            None => Err(Problem::no_such_page()),
        };
        answer
            .unwrap_or_else(|problem| message::failure(self.site.base(), &self.keep_cause(problem)))
    }

    fn refuse(&self, status: StatusCode, cause: &str) -> Response {
        response::plain(status, cause)
    }
}

impl App {
    /// No tool is given the variables in `withheld`.
    pub(crate) fn new(
        toolbox: &Toolbox,
        withheld: Vec<String>,
        site: Site,
        entrance: Entrance,
        tell: fn(&str),
    ) -> io::Result<Self> {
        Ok(Self {
            admin: toolbox.admin().withholding(withheld),
            site,
            entrance,
            sessions: Sessions::default(),
            verifier: Verifier::new(toolbox)?,
            tell,
        })
    }

    /// A fault of the store names files and hosts, so it is told to the operator and not to whoever signs in.
    fn keep_cause(&self, problem: Problem) -> Problem {
        let is_for_system_user = matches!(self.entrance, Entrance::Link(_));
        if is_for_system_user || problem.status != StatusCode::SERVICE_UNAVAILABLE {
            return problem;
        }
        (self.tell)(&format!("warning: a request failed: {}", problem.cause));
        Problem::new(
            problem.status,
            "the store or the disk has failed, and the operator is told why",
        )
    }

    /// A cookie counts for nothing here.
    fn answer_api(
        &self,
        request: &Request,
        route: &[&str],
        query: &Form,
    ) -> Result<Response, Problem> {
        let Entrance::OpenId(open_id) = &self.entrance else { return Err(Problem::no_such_page()) };
        let headers = request.headers();
        let actor = open_id.bearer(headers)?;
        if headers.contains_key(ORIGIN) && !self.site.is_origin_of(headers) {
            return Err(Problem::forbidden("a page of another origin cannot use these routes"));
        }
        let desk = self.admin.desk(actor).map_err(DeskError::from)?;
        api::answer(&desk, request, route, query)
    }

    fn answer_browser(
        &self,
        request: &Request,
        route: &[&str],
        query: Form,
    ) -> Result<Response, Problem> {
        match *request.method() {
            Method::GET => self.get(request, route, query),
            Method::POST => self.post(request, route),
            _ => Err(Problem::new(StatusCode::METHOD_NOT_ALLOWED, "only GET and POST are taken")),
        }
    }

    fn get(&self, request: &Request, route: &[&str], query: Form) -> Result<Response, Problem> {
        let session = self.session(request.headers());
        match (route, &self.entrance, session) {
            (["assets", name], ..) => assets::find(name).ok_or_else(Problem::no_such_page),
            // A browser asks for this by itself, which must not begin a second sign-in.
            (["favicon.ico"], ..) => Err(Problem::no_such_page()),
            (["signed-out"], Entrance::OpenId(_), None) => {
                Ok(message::signed_out(self.site.base()))
            }
            (["enter"], Entrance::Link(link), _) => self.let_in(link.redeem(&query)?, "/"),
            (["callback"], Entrance::OpenId(open_id), _) => {
                let (actor, path) = open_id.finish(&self.site, request.headers(), &query)?;
                let mut response = self.let_in(actor, &path)?;
                self.set_cookie(&mut response, Cookie::SignIn, "");
                Ok(response)
            }
            (_, _, Some(session)) => pages::show(self.visit(session, query)?, route),
            (_, Entrance::OpenId(open_id), None) => {
                let query = request.uri().query().map(|query| format!("?{query}"));
                let path = format!("/{}{}", route.join("/"), query.unwrap_or_default());
                open_id.begin(&self.site, &path)
            }
            (_, Entrance::Link(_), None) => Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "open the link that `synsema tools console` printed",
            )),
        }
    }

    fn post(&self, request: &Request, route: &[&str]) -> Result<Response, Problem> {
        let headers = request.headers();
        if !self.site.is_origin_of(headers) {
            return Err(Problem::forbidden("the form did not come from this console"));
        }
        let ended = || {
            Problem::new(StatusCode::UNAUTHORIZED, "your session has ended, so nothing was done")
        };
        let session = self.session(headers).ok_or_else(ended)?;
        let form = Form::parse(request.body());
        if !secret::matches(&session.form_token, form.get("token").unwrap_or_default()) {
            return Err(Problem::forbidden("the form is not of this session; load its page again"));
        }

        if let (["sign-out"], Entrance::OpenId(_)) = (route, &self.entrance) {
            self.sessions.end(self.site.cookie(headers, Cookie::Session).unwrap_or_default());
            let mut response = response::redirect(&self.site.url("/signed-out"));
            self.set_cookie(&mut response, Cookie::Session, "");
            return Ok(response);
        }
        pages::act(self.visit(session, form)?, route)
    }

    fn session(&self, headers: &HeaderMap) -> Option<Session> {
        self.sessions.find(self.site.cookie(headers, Cookie::Session)?)
    }

    fn visit(&self, session: Session, form: Form) -> Result<Visit<'_>, Problem> {
        Ok(Visit {
            desk: self.admin.desk(session.actor).map_err(DeskError::from)?,
            site: &self.site,
            verifier: &self.verifier,
            form_token: session.form_token,
            form,
        })
    }

    fn let_in(&self, actor: Actor, path: &str) -> Result<Response, Problem> {
        let mut response = response::redirect(&self.site.url(path));
        self.set_cookie(&mut response, Cookie::Session, &self.sessions.start(actor)?);
        Ok(response)
    }

    fn set_cookie(&self, response: &mut Response, cookie: Cookie, value: &str) {
        response::add_header(response, SET_COOKIE, &self.site.set_cookie(cookie, value));
    }
}
