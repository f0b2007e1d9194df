//! The link of a console on loopback.
//!
//! Invariant: it lets one browser in, once.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use synsema_toolbox::Actor;

use crate::form::Form;
use crate::response::Problem;
use crate::secret;
use crate::site::Site;

pub(crate) struct Link {
    secret: String,
    is_used: AtomicBool,
    user: Actor,
}

impl Link {
    pub(crate) fn new(user: Actor) -> io::Result<Self> {
        Ok(Self { secret: secret::generate()?, is_used: AtomicBool::new(false), user })
    }

    pub(crate) fn url(&self, site: &Site) -> String {
        site.url(&format!("/enter?secret={}", self.secret))
    }

    /// Uses the link up, and gives the user who started the console.
    pub(crate) fn redeem(&self, query: &Form) -> Result<Actor, Problem> {
        if !secret::matches(&self.secret, query.get("secret").unwrap_or_default()) {
            return Err(Problem::forbidden("this is not the link that the console printed"));
        }
        if self.is_used.swap(true, Ordering::SeqCst) {
            return Err(Problem::forbidden(
                "this link has been used; start `synsema tools console` again for a new one",
            ));
        }
        Ok(self.user.clone())
    }
}
