//! The web pages on which a person reviews a toolbox and decides its plans.
//!
//! Invariant: this crate holds no rule about tools, plans or rights. It finds out who is asking, and renders
//! what the toolbox gives that person.
//!
//! It serves the `synsema` binary, and has no stable API.
#![forbid(unsafe_code)]
#![expect(clippy::disallowed_methods, reason = "it reads the clock, for sessions and for ages")]

mod api;
mod app;
mod assets;
mod entrance;
mod form;
mod pages;
mod response;
mod secret;
mod sessions;
mod site;
mod verification;

use std::io;
use std::net::SocketAddr;

use synsema_toolbox::internal::serve_pages;
use synsema_toolbox::{HttpError, Toolbox};

use app::App;
pub use entrance::OpenIdSettings;
use entrance::{Entrance, Link, OpenId};
use site::Site;

/// A console for one toolbox. What it is started with, no request can change.
#[derive(Debug)]
#[non_exhaustive]
pub struct Console {
    /// The toolbox to show.
    pub toolbox: Toolbox,
    /// Where to listen.
    pub address: SocketAddr,
    /// How people sign in. With none, it listens only on loopback, and one link lets one browser in.
    pub open_id: Option<OpenIdSettings>,
}

impl Console {
    /// A console that is entered by a link.
    pub fn new(toolbox: Toolbox, address: SocketAddr) -> Self {
        Self { toolbox, address, open_id: None }
    }

    /// Answers requests until SIGTERM or SIGINT. `show_link` is given the link, if there is one, and `tell`
    /// lines for the operator.
    pub fn serve(
        self,
        show_link: impl FnOnce(&str) -> io::Result<()>,
        tell: fn(&str),
    ) -> Result<(), HttpError> {
        let Self { toolbox, address, open_id } = self;
        let Some(settings) = open_id else {
            return serve_by_link(&toolbox, address, show_link, tell);
        };
        let site = Site::at_url(&settings.url)?;
        let withheld = Vec::from_iter(settings.secret_variable.clone());
        let entrance = Entrance::OpenId(Box::new(OpenId::new(settings, &site, &toolbox, tell)?));
        serve_pages(address, |bound| {
            let app = App::new(&toolbox, withheld, site, entrance, tell)?;
            tell(&format!("listening on {bound}"));
            Ok(app)
        })
    }
}

fn serve_by_link(
    toolbox: &Toolbox,
    address: SocketAddr,
    show_link: impl FnOnce(&str) -> io::Result<()>,
    tell: fn(&str),
) -> Result<(), HttpError> {
    if !address.ip().is_loopback() {
        return Err(HttpError::NotLoopback(address));
    }
    // No link is shown for a console that could show nothing.
    toolbox.admin().audit_log()?;
    serve_pages(address, |bound| {
        let site = Site::at_url(&format!("http://{bound}")).map_err(io::Error::other)?;
        let link = Link::new(toolbox.settings().user.clone())?;
        let url = link.url(&site);
        let app = App::new(toolbox, Vec::new(), site, Entrance::Link(link), tell)?;
        show_link(&url)?;
        Ok(app)
    })
}
