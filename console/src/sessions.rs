//! The browsers that have been let in.
//!
//! Invariant: a session holds who somebody is, and never what they may do.

use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use synsema_toolbox::Actor;

use crate::secret;

/// After this a person signs in again, and so the issuer has its say on their groups.
const LIFETIME: Duration = Duration::from_hours(8);
/// So that one person cannot push everybody else's sessions out.
const MAX_FOR_ONE_PERSON: usize = 16;
const MAX_SESSIONS: usize = 50_000;

/// By the hash of the cookie, so that a look-up's time tells nothing of one.
#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<String, Session>>);

#[derive(Clone)]
pub(crate) struct Session {
    pub(crate) actor: Actor,
    /// What each of its forms must carry.
    pub(crate) form_token: String,
    started: SystemTime,
}

impl Session {
    /// The system user has no way to sign in again, so that session lasts as long as the process.
    fn has_expired(&self) -> bool {
        matches!(self.actor, Actor::Person(_))
            && self.started.elapsed().is_ok_and(|age| age > LIFETIME)
    }
}

impl Sessions {
    /// Gives the value for the browser's cookie.
    pub(crate) fn start(&self, actor: Actor) -> io::Result<String> {
        let cookie = secret::generate()?;
        let session =
            Session { actor, form_token: secret::generate()?, started: SystemTime::now() };
        let mut sessions = self.lock();
        sessions.retain(|_, session| !session.has_expired());
        make_room(&mut sessions, MAX_FOR_ONE_PERSON, |other| other.actor == session.actor);
        make_room(&mut sessions, MAX_SESSIONS, |_| true);
        sessions.insert(key(&cookie), session);
        Ok(cookie)
    }

    pub(crate) fn find(&self, cookie: &str) -> Option<Session> {
        self.lock().get(&key(cookie)).filter(|session| !session.has_expired()).cloned()
    }

    pub(crate) fn end(&self, cookie: &str) {
        self.lock().remove(&key(cookie));
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(cookie: &str) -> String {
    secret::derive(cookie, "session")
}

/// Ends the oldest of the sessions that count, if there are `most` of them.
fn make_room(
    sessions: &mut HashMap<String, Session>,
    most: usize,
    counts: impl Fn(&Session) -> bool,
) {
    let counted: Vec<_> = sessions.iter().filter(|(_, session)| counts(session)).collect();
    if counted.len() >= most
        && let Some((oldest, _)) = counted.into_iter().min_by_key(|(_, session)| session.started)
    {
        let oldest = oldest.clone();
        sessions.remove(&oldest);
    }
}

#[cfg(test)]
mod tests {
    use synsema_toolbox::internal::Person;

    use super::*;

    fn person(subject: &str) -> Actor {
        Actor::Person(Person { subject: subject.into(), email: None, groups: Vec::new() })
    }

    #[test]
    fn a_signed_in_session_expires_and_that_of_the_link_does_not() {
        let sessions = Sessions::default();
        let cookies = [person("lea"), Actor::SystemUser(0)].map(|it| sessions.start(it).unwrap());
        let found = || cookies.each_ref().map(|cookie| sessions.find(cookie).is_some());
        assert_eq!(found(), [true, true]);
        sessions.lock().values_mut().for_each(|session| session.started -= 2 * LIFETIME);
        assert_eq!(found(), [false, true]);
    }

    #[test]
    fn signing_in_again_and_again_ends_only_ones_own_sessions() {
        let sessions = Sessions::default();
        let lea = sessions.start(person("lea")).unwrap();
        for _ in 0..3 * MAX_FOR_ONE_PERSON {
            sessions.start(person("eve")).unwrap();
        }
        assert!(sessions.find(&lea).is_some());
        assert_eq!(sessions.lock().len(), 1 + MAX_FOR_ONE_PERSON);
    }
}
