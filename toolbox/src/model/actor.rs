//! Who acts, and whom a call is for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Person;

/// The person who approves, revokes, commits or undoes. An agent is never one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Actor {
    /// A user of this machine. It is named by number, because anyone can set the variables that
    /// hold a user's name.
    SystemUser(u32),
    /// Somebody who has signed in to the console.
    #[doc(hidden)]
    Person(Person),
}

impl Actor {
    /// What a system user's name starts with. No caller in a policy may have such a name.
    pub(crate) const SYSTEM_PREFIX: &str = "uid:";
}

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SystemUser(uid) => write!(f, "{}{uid}", Self::SYSTEM_PREFIX),
            Self::Person(person) => person.fmt(f),
        }
    }
}

/// How a call or a listing says whom it is for. With no policy, all but `Named` are the system user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Identity {
    /// It does not say, which a policy refuses.
    #[default]
    Unnamed,
    /// The caller with this name.
    Named(String),
    /// The one caller whose `users` match the call's `ctx.from.id`.
    FromCtx,
}
