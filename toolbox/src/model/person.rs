//! Somebody whom an issuer has signed in.

use std::fmt;

use super::Actor;

/// A signed-in person, as the issuer describes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Person {
    /// The issuer's own name for them, which never changes.
    pub subject: String,
    /// Their email address, only if the issuer has verified it.
    pub email: Option<String>,
    /// The groups that they are in.
    pub groups: Vec<String>,
}

impl Person {
    /// Whether this is their subject or their email address. Letter case counts only in a subject.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.subject == name
            || self.email.as_ref().is_some_and(|email| email.eq_ignore_ascii_case(name))
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        [&self.subject].into_iter().chain(&self.email)
    }
}

/// Their name in the audit log.
impl fmt::Display for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.email.as_ref().unwrap_or(&self.subject);
        // Nobody may pass for a user of the machine.
        if name.starts_with(Actor::SYSTEM_PREFIX) {
            f.write_str("subject:")?;
        }
        f.write_str(name)
    }
}
