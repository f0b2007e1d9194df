//! A value that can be used and cannot be read.
//!
//! Invariant: a secret displays as its placeholder and has no `Debug`, so its content leaves only
//! through the methods named `expose`. Whatever is made from secrets remembers each of them.

use std::collections::HashSet;
use std::fmt;
use std::rc::Rc;

use subtle::ConstantTimeEq;
use synsema_bytecode::capability::Binding;

use super::{Text, Value};
use crate::error::Result;

pub(crate) struct Secret {
    name: Text,
    content: Vec<u8>,
    is_text: bool,
    /// The content with a placeholder for each stretch that is sealed.
    redacted: String,
    /// How many bytes of ordinary text were joined in front of the first part.
    plain_start: usize,
    /// The secrets that went into it, each once.
    parts: Vec<Rc<Part>>,
    /// The hosts that all of its bound parts have in common.
    binding: Option<Binding>,
}

/// A value as it was first sealed.
pub(crate) struct Part {
    pub(crate) name: Text,
    pub(crate) source: Source,
    content: Vec<u8>,
}

/// Where a secret came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Source {
    /// The host supplied it, so the program has never seen it.
    pub(crate) is_variable: bool,
    /// The ceiling ties it to hosts, which lets it into a URL or a body.
    pub(crate) is_bound: bool,
}

/// One stretch of a secret that is being joined.
pub(crate) enum Piece {
    Plain(Text),
    Sealed(Rc<Secret>),
}

impl Secret {
    /// Seals what the program already knows, bound to no host.
    pub(crate) fn seal(name: Text, content: &[u8], is_text: bool) -> Self {
        let source = Source { is_variable: false, is_bound: false };
        Self { is_text, ..Self::new(name, content, source, None) }
    }

    pub(crate) fn new(
        name: Text,
        content: &[u8],
        source: Source,
        binding: Option<Binding>,
    ) -> Self {
        let parts = vec![Rc::new(Part { name: name.clone(), source, content: content.to_vec() })];
        let redacted = inert_placeholder(&name);
        Self {
            name,
            content: content.to_vec(),
            is_text: true,
            redacted,
            plain_start: 0,
            parts,
            binding,
        }
    }

    /// The pieces as one secret, named after the first that is sealed.
    pub(crate) fn join(pieces: &[Piece]) -> Result<Self> {
        let mut content = Vec::new();
        let mut redacted = String::new();
        let mut parts = Vec::new();
        let mut seen = HashSet::new();
        let mut first = None;
        let mut binding = None;
        let mut is_text = true;
        for piece in pieces {
            match piece {
                Piece::Plain(text) => {
                    content.extend_from_slice(text.as_bytes());
                    redacted.push_str(text);
                }
                Piece::Sealed(secret) => {
                    first.get_or_insert((&secret.name, content.len() + secret.plain_start));
                    content.extend_from_slice(&secret.content);
                    redacted.push_str(&secret.redacted);
                    let unseen = secret.parts.iter().filter(|it| seen.insert(Rc::as_ptr(it)));
                    parts.extend(unseen.cloned());
                    binding = common_hosts(binding, secret.binding.clone())?;
                    is_text &= secret.is_text;
                }
            }
        }
        let Some((name, plain_start)) = first else { fail!("there is no secret to join") };
        Ok(Self { name: name.clone(), content, is_text, redacted, plain_start, parts, binding })
    }

    /// The same secret in an encoding, which is one more form for a server to echo.
    pub(crate) fn encoded(&self, encode: impl FnOnce(&[u8]) -> String) -> Self {
        Self { is_text: true, ..self.derived(encode(&self.content).as_bytes()) }
    }

    /// The same secret without white space at either end.
    pub(crate) fn trimmed(&self) -> Self {
        let (from_start, content) = match str::from_utf8(&self.content) {
            Ok(text) => (text.trim_start().as_bytes(), text.trim().as_bytes()),
            Err(_) => (self.content.trim_ascii_start(), self.content.trim_ascii()),
        };
        let dropped_at_start = self.content.len() - from_start.len();
        Self {
            name: self.name.clone(),
            content: content.to_vec(),
            is_text: self.is_text,
            redacted: self.redacted.trim().to_owned(),
            plain_start: self.plain_start.saturating_sub(dropped_at_start).min(content.len()),
            parts: self.parts.clone(),
            binding: self.binding.clone(),
        }
    }

    /// Bytes that were worked out from this secret, and are guarded as it is.
    pub(crate) fn derived(&self, content: &[u8]) -> Self {
        let source = Source {
            is_variable: self.parts.iter().any(|part| part.source.is_variable),
            is_bound: self.is_wholly_bound(),
        };
        let mut derived = Self::new(self.name.clone(), content, source, self.binding.clone());
        derived.parts.extend_from_slice(&self.parts);
        Self { is_text: false, ..derived }
    }

    pub(crate) fn name(&self) -> &Text {
        &self.name
    }

    pub(crate) fn parts(&self) -> &[Rc<Part>] {
        &self.parts
    }

    /// The names of its parts, each once.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        self.parts.iter().map(|part| part.name.as_str()).filter(move |name| seen.insert(*name))
    }

    pub(crate) fn binding(&self) -> Option<&Binding> {
        self.binding.as_ref()
    }

    /// Joining an unbound secret to a bound one does not make it bound.
    pub(crate) fn is_wholly_bound(&self) -> bool {
        self.parts.iter().all(|part| part.source.is_bound)
    }

    /// Whether it was put together from pieces, of which the program may have chosen some.
    pub(crate) fn is_joined(&self) -> bool {
        self.redacted != inert_placeholder(&self.name)
    }

    /// The ordinary text that it starts with.
    pub(crate) fn plain_start(&self) -> &str {
        let start = self.content.get(..self.plain_start).unwrap_or_default();
        str::from_utf8(start).unwrap_or_default()
    }

    /// The ordinary text that was joined into it, with a placeholder for each stretch that is sealed.
    pub(crate) fn redacted(&self) -> &str {
        &self.redacted
    }

    /// The placeholders that [`redacted`](Self::redacted) may hold.
    pub(crate) fn placeholders(&self) -> impl Iterator<Item = String> {
        self.names().map(inert_placeholder)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.content.is_empty()
    }

    /// `==`, in a time that depends on the lengths only.
    pub(crate) fn equals(&self, other: &Value) -> bool {
        let (content, is_text) = match other {
            Value::Secret(other) => (other.expose(), other.is_text),
            Value::Text(text) => (text.as_bytes(), true),
            Value::Bytes(bytes) => (bytes.as_slice(), false),
            _ => return false,
        };
        is_text == self.is_text && self.content.ct_eq(content).into()
    }

    pub(crate) fn expose(&self) -> &[u8] {
        &self.content
    }

    /// The content as text or as bytes, whichever was sealed.
    pub(crate) fn expose_value(&self) -> Value {
        match str::from_utf8(&self.content) {
            Ok(text) if self.is_text => text.into(),
            _ => self.content.clone().into(),
        }
    }
}

impl Part {
    pub(crate) fn expose(&self) -> &[u8] {
        &self.content
    }
}

/// A placeholder that cannot end a header, a part of a URL or a field, whatever the name holds.
fn inert_placeholder(name: &str) -> String {
    let is_delimiter = |character: char| character.is_control() || "/\\?#&=".contains(character);
    format!("secret({})", name.replace(is_delimiter, "_"))
}

/// What is left of two bindings when both must hold. `None` ties to nothing.
pub(crate) fn common_hosts(
    one: Option<Binding>,
    other: Option<Binding>,
) -> Result<Option<Binding>> {
    match (one, other) {
        (Some(one), Some(other)) => match one.common(&other) {
            None => {
                fail!("a secret bound to {one} has no host in common with one bound to {other}")
            }
            common => Ok(common),
        },
        (one, other) => Ok(one.or(other)),
    }
}

/// The placeholder.
impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "secret({})", self.name)
    }
}
