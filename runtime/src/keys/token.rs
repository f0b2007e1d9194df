//! A signed token in the compact form of RFC 7515.
//!
//! Invariant: the payload is given out only once its signature is found good.

use data_encoding::BASE64URL_NOPAD;
use serde_json::{Map, Value};

/// A token whose signature has not been checked.
pub struct Token<'a> {
    header: Map<String, Value>,
    /// The header and the payload, as they were written.
    signed: &'a str,
    payload: &'a str,
    signature: Vec<u8>,
}

impl<'a> Token<'a> {
    /// `None` if the text is not a token that could be verified.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (signed, signature) = text.rsplit_once('.')?;
        let (header, payload) = signed.split_once('.')?;
        let header: Map<String, Value> = serde_json::from_slice(&decode(header)?).ok()?;
        // `crit` lists extensions that a verifier must understand, and we know none.
        if header.contains_key("crit") {
            return None;
        }
        Some(Self { header, signed, payload, signature: decode(signature)? })
    }

    /// Which key the token says that it was signed with.
    pub(super) fn key_id(&self) -> Option<&str> {
        self.header.get("kid")?.as_str()
    }

    /// The payload, if the header names `algorithm` and `verifies` accepts the signed bytes and the
    /// signature.
    pub(crate) fn payload_if(
        &self,
        algorithm: &str,
        verifies: impl FnOnce(&[u8], &[u8]) -> bool,
    ) -> Option<Vec<u8>> {
        if self.header.get("alg")?.as_str()? != algorithm {
            return None;
        }
        if !verifies(self.signed.as_bytes(), &self.signature) {
            return None;
        }
        decode(self.payload)
    }
}

fn decode(part: &str) -> Option<Vec<u8>> {
    BASE64URL_NOPAD.decode(part.as_bytes()).ok()
}
