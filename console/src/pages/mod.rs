//! The pages. Each turns the toolbox's values into those of its template.

mod audit;
mod inbox;
pub(crate) mod message;
mod parts;
mod plan;
mod reach;
mod text;
mod time;
mod tools;

use synsema_toolbox::internal::Desk;
use synsema_toolbox::{Actor, PlanId};

use crate::form::Form;
use crate::response::{Problem, Response};
use crate::site::Site;
use crate::verification::Verifier;
use text::Text;

/// A request that has passed the guards.
pub(crate) struct Visit<'a> {
    pub(crate) desk: Desk,
    pub(crate) site: &'a Site,
    pub(crate) verifier: &'a Verifier,
    pub(crate) form_token: String,
    /// The query of a GET, or the body of a POST.
    pub(crate) form: Form,
}

/// Answers a GET.
pub(crate) fn show(visit: Visit, route: &[&str]) -> Result<Response, Problem> {
    match route {
        [] | ["plans"] => inbox::show(&visit),
        ["plans", id] => plan::show(&visit, &PlanId::from(*id), None),
        ["tools"] => tools::show(&visit, None),
        ["tools", name] => tools::show_one(&visit, name),
        ["reach"] => reach::show(&visit),
        ["audit"] => audit::show(&visit),
        ["audit", "export"] => audit::export(visit),
        ["audit", number] => audit::show_one(&visit, number),
        _ => Err(Problem::no_such_page()),
    }
}

/// Answers a POST.
pub(crate) fn act(visit: Visit, route: &[&str]) -> Result<Response, Problem> {
    match route {
        ["plans", id, verb] => plan::decide(&visit, &PlanId::from(*id), verb),
        ["tools", "approve"] => tools::approve(&visit),
        _ => Err(Problem::no_such_page()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Inbox,
    Tools,
    Reach,
    Audit,
}

/// What surrounds every page.
struct Frame<'a> {
    base: &'a str,
    form_token: &'a str,
    links: Vec<Link>,
    /// With none, it is the system user.
    person: Option<Text>,
    is_approver: bool,
    warns_of_stop: bool,
}

struct Link {
    label: &'static str,
    path: &'static str,
    is_current: bool,
}

impl Visit<'_> {
    fn frame(&self, current: Tab) -> Frame<'_> {
        let link = |(tab, label, path)| Link { label, path, is_current: tab == current };
        let mut links = vec![link((Tab::Inbox, "Inbox", "/"))];
        let is_approver = self.desk.is_approver();
        if is_approver {
            let others = [
                (Tab::Tools, "Tools", "/tools"),
                (Tab::Reach, "Reach", "/reach"),
                (Tab::Audit, "Audit", "/audit"),
            ];
            links.extend(others.map(link));
        }
        let person = match self.desk.actor() {
            Actor::Person(person) => Some(Text::label(&person.to_string())),
            _ => None,
        };
        Frame {
            base: self.site.base(),
            form_token: &self.form_token,
            links,
            person,
            is_approver,
            warns_of_stop: is_approver && self.desk.is_stopped() && current != Tab::Tools,
        }
    }
}
