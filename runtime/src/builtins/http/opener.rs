//! Writing secrets into a request.
//!
//! Invariant: a secret enters a request only through an [`Opener`], which remembers it for the gate
//! to judge.

use std::rc::Rc;

use crate::value::{Secret, Value};

/// What is written for a secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecretForm {
    /// For the request that is sent.
    Content,
    /// `secret(NAME)`, with any ordinary text that was joined to it, for the copy that is shown.
    Placeholder,
}

pub(super) struct Opener {
    pub(super) form: SecretForm,
    /// Those that have been written.
    pub(super) secrets: Vec<Rc<Secret>>,
}

impl Opener {
    pub(super) fn new(form: SecretForm) -> Self {
        Self { form, secrets: Vec::new() }
    }

    pub(super) fn bytes<'a>(&mut self, secret: &'a Rc<Secret>) -> &'a [u8] {
        self.secrets.push(Rc::clone(secret));
        match self.form {
            SecretForm::Content => secret.expose(),
            SecretForm::Placeholder => secret.redacted().as_bytes(),
        }
    }

    /// As text or as bytes, for JSON, which writes the two differently.
    pub(super) fn value(&mut self, secret: &Rc<Secret>) -> Value {
        self.secrets.push(Rc::clone(secret));
        match self.form {
            SecretForm::Content => secret.expose_value(),
            SecretForm::Placeholder => secret.redacted().into(),
        }
    }
}
