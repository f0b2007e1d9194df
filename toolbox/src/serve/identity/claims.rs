//! What a token says, once its signature has been found good.

use std::time::SystemTime;

use serde_json::{Map, Value};

use super::{TokenSettings, Unidentified};
use crate::model::Person;

/// An issuer whose clock is a little ahead dates a new token in our future. Expiry gets no such leeway,
/// since a client can fetch a new token.
const EARLY_LEEWAY_SECONDS: f64 = 5.0;

pub(super) struct Claims(Map<String, Value>);

impl Claims {
    pub(super) fn parse(payload: &[u8]) -> Result<Self, Unidentified> {
        serde_json::from_slice(payload).map(Self).or(Err(Unidentified::Signature))
    }

    pub(super) fn check(
        &self,
        issuer: &str,
        audience: &str,
        now: SystemTime,
    ) -> Result<(), Unidentified> {
        if self.text("iss") != Some(issuer) {
            return Err(Unidentified::Issuer);
        }
        if !self.texts("aud").unwrap_or_default().contains(&audience) {
            return Err(Unidentified::Audience);
        }

        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs_f64();
        if self.0.get("exp").and_then(Value::as_f64).is_none_or(|end| now >= end) {
            return Err(Unidentified::Expired);
        }
        if let Some(start) = self.0.get("nbf")
            && start.as_f64().is_none_or(|start| now + EARLY_LEEWAY_SECONDS < start)
        {
            return Err(Unidentified::Early);
        }
        Ok(())
    }

    /// What becomes `ctx.from`.
    pub(super) fn user(&self, settings: &TokenSettings) -> Result<Value, Unidentified> {
        let id = match self.0.get(&settings.user_claim) {
            Some(Value::String(id)) if !id.is_empty() => id.clone(),
            Some(Value::Number(id)) if !id.is_f64() => id.to_string(),
            _ => return Err(Unidentified::NoUser),
        };

        let mut from = Map::from_iter([("id".to_owned(), id.into())]);
        for name in ["name", "email"] {
            if let Some(text) = self.text(name) {
                from.insert(name.to_owned(), text.into());
            }
        }
        if let Some(groups) = self.texts(&settings.groups_claim) {
            from.insert("groups".to_owned(), groups.into());
        }
        Ok(from.into())
    }

    /// The person whom they describe.
    pub(super) fn person(&self, settings: &TokenSettings) -> Result<Person, Unidentified> {
        let subject = self.text("sub").filter(|it| !it.is_empty()).ok_or(Unidentified::NoUser)?;
        // Some issuers write this truth value as a text.
        let is_verified = self.0.get("email_verified").is_some_and(|it| it == true || it == "true");
        // An address with no `@` could be somebody else's subject.
        let email = self.text("email").filter(|email| is_verified && email.contains('@'));
        let groups = self.texts(&settings.groups_claim).unwrap_or_default();
        Ok(Person {
            subject: subject.to_owned(),
            email: email.map(str::to_owned),
            groups: groups.into_iter().map(str::to_owned).collect(),
        })
    }

    /// The clients that the token says it was issued to.
    pub(super) fn clients(&self) -> impl Iterator<Item = &Value> {
        ["azp", "client_id"].into_iter().filter_map(|name| self.0.get(name))
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// Issuers write a list of one item as that item.
    fn texts(&self, name: &str) -> Option<Vec<&str>> {
        match self.0.get(name)? {
            Value::String(only) => Some(vec![only]),
            Value::Array(items) => Some(items.iter().filter_map(Value::as_str).collect()),
            _ => None,
        }
    }
}
