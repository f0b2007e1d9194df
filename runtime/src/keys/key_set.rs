//! The keys that a token may be signed with: one from PEM, or a JSON Web Key Set (RFC 7517).

use data_encoding::BASE64URL_NOPAD;
use serde::Deserialize;

use super::{KeyError, PublicKey, Token};

/// The first byte of a point that SEC 1 writes with both of its coordinates.
const UNCOMPRESSED_POINT: u8 = 4;

/// Public keys, each of which verifies by one algorithm.
pub struct KeySet(Vec<Member>);

struct Member {
    id: Option<String>,
    key: PublicKey,
}

impl KeySet {
    pub(crate) fn from_pem(pem: &[u8]) -> Result<Self, KeyError> {
        Ok(Self(vec![Member { id: None, key: PublicKey::from_pem(pem)? }]))
    }

    /// Skips each key that it cannot use, as the RFC asks: issuers list keys for other jobs too.
    pub fn from_jwks(json: &[u8]) -> Result<Self, KeyError> {
        let document: serde_json::Value =
            serde_json::from_slice(json).map_err(|_| KeyError::NotKeySet)?;
        let Some(serde_json::Value::Array(keys)) = document.get("keys") else {
            return Err(KeyError::NotKeySet);
        };
        let readable = keys.iter().filter_map(|key| WebKey::deserialize(key).ok());
        let members: Vec<Member> = readable.filter_map(WebKey::into_member).collect();
        if members.is_empty() {
            return Err(KeyError::NoUsableKey);
        }
        Ok(Self(members))
    }

    /// Whether the token names one of the keys. If it does not, a newer set may have its key.
    pub fn has_key_named_by(&self, token: &Token) -> bool {
        token.key_id().is_some()
            && self.0.iter().any(|member| member.id.as_deref() == token.key_id())
    }

    /// The payload of a token that one of the keys signed. Its claims are the caller's to check.
    pub fn verify(&self, token: &Token) -> Option<Vec<u8>> {
        let mut candidates = self.0.iter().filter(|member| member.may_have_signed(token));
        candidates.find_map(|Member { key, .. }| {
            token.payload_if(key.algorithm().name(), |signed, signature| {
                key.verifies(signed, signature)
            })
        })
    }
}

impl Member {
    /// An id only narrows the search, so a key or a token that has none is still tried.
    fn may_have_signed(&self, token: &Token) -> bool {
        match (self.id.as_deref(), token.key_id()) {
            (Some(own), Some(wanted)) => own == wanted,
            _ => true,
        }
    }
}

/// The public members of a JSON Web Key, under their names in RFC 7517, 7518 and 8037.
#[derive(Deserialize)]
struct WebKey {
    kty: String,
    kid: Option<String>,
    alg: Option<String>,
    r#use: Option<String>,
    key_ops: Option<Vec<String>>,
    crv: Option<String>,
    n: Option<String>,
    e: Option<String>,
    x: Option<String>,
    y: Option<String>,
}

impl WebKey {
    fn into_member(self) -> Option<Member> {
        if !self.is_for_verifying() {
            return None;
        }
        let key = self.public_key()?;
        // An RSA key that is published for PS256, say, must not verify RS256.
        if self.alg.is_some_and(|name| name != key.algorithm().name()) {
            return None;
        }
        Some(Member { id: self.kid, key })
    }

    fn is_for_verifying(&self) -> bool {
        self.r#use.as_ref().is_none_or(|purpose| purpose == "sig")
            && self.key_ops.as_ref().is_none_or(|all| all.iter().any(|it| it == "verify"))
    }

    fn public_key(&self) -> Option<PublicKey> {
        let key = match (self.kty.as_str(), self.crv.as_deref()) {
            ("RSA", _) => PublicKey::rsa(&decode(&self.n)?, &decode(&self.e)?),
            ("EC", Some("P-256")) => {
                let point = [vec![UNCOMPRESSED_POINT], decode(&self.x)?, decode(&self.y)?];
                PublicKey::p256(&point.concat())
            }
            ("OKP", Some("Ed25519")) => PublicKey::ed25519(&decode(&self.x)?),
            _ => return None,
        };
        key.ok()
    }
}

/// The RFC forbids padding, and some issuers write it anyway.
fn decode(member: &Option<String>) -> Option<Vec<u8>> {
    BASE64URL_NOPAD.decode(member.as_ref()?.trim_end_matches('=').as_bytes()).ok()
}
