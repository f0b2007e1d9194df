//! An issuer of tokens on loopback, and its keys.
#![expect(clippy::disallowed_methods, reason = "it dates its tokens")]

use std::time::SystemTime;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::KeySize;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RSA_PKCS1_SHA256,
    RsaKeyPair,
};
use data_encoding::BASE64URL_NOPAD;
use serde_json::{Value, json};

use super::URL;
use crate::plans::service::Service;

pub(crate) const OPENID: &str = "/.well-known/openid-configuration";

pub(crate) struct Issuer {
    pub(crate) service: Service,
    pub(crate) key: Key,
}

impl Issuer {
    pub(crate) fn start() -> Self {
        let issuer = Self { service: Service::start(), key: Key::ed25519("first") };
        issuer.describe_at(OPENID, issuer.url());
        issuer.publish(&[&issuer.key]);
        issuer
    }

    pub(crate) fn url(&self) -> &str {
        &self.service.url
    }

    pub(super) fn describe_at(&self, path: &str, name: &str) {
        let metadata = json!({"issuer": name, "jwks_uri": format!("{}/keys", self.url())});
        self.service.set_reply(path, &metadata.to_string());
    }

    pub(super) fn publish(&self, keys: &[&Key]) {
        self.service.set_reply("/keys", &key_set(keys));
    }

    pub(super) fn claims(&self, user: &str) -> Value {
        json!({"iss": self.url(), "aud": URL, "exp": now() + 3600, "sub": user})
    }

    pub(super) fn token(&self, user: &str) -> String {
        self.key.sign(&self.claims(user))
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

pub(super) fn key_set(keys: &[&Key]) -> String {
    json!({"keys": Value::from_iter(keys.iter().map(|key| key.public()))}).to_string()
}

/// The part of a token that is signed.
pub(super) fn unsigned(header: &Value, claims: &Value) -> String {
    format!("{}.{}", encode(header.to_string()), encode(claims.to_string()))
}

pub(crate) fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64URL_NOPAD.encode(bytes.as_ref())
}

pub(crate) struct Key {
    id: String,
    pair: Pair,
}

enum Pair {
    Ed25519(Ed25519KeyPair),
    P256(EcdsaKeyPair),
    Rsa(RsaKeyPair),
}

impl Key {
    pub(crate) fn ed25519(id: &str) -> Self {
        Self { id: id.to_owned(), pair: Pair::Ed25519(Ed25519KeyPair::generate().unwrap()) }
    }

    pub(super) fn p256(id: &str) -> Self {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
        Self { id: id.to_owned(), pair: Pair::P256(pair) }
    }

    pub(super) fn rsa(id: &str) -> Self {
        Self { id: id.to_owned(), pair: Pair::Rsa(RsaKeyPair::generate(KeySize::Rsa2048).unwrap()) }
    }

    pub(super) fn public_bytes(&self) -> &[u8] {
        match &self.pair {
            Pair::Ed25519(pair) => pair.public_key().as_ref(),
            Pair::P256(pair) => pair.public_key().as_ref(),
            Pair::Rsa(pair) => pair.public_key().as_ref(),
        }
    }

    fn public(&self) -> Value {
        let bytes = self.public_bytes();
        let mut key = match &self.pair {
            Pair::Ed25519(_) => json!({"kty": "OKP", "crv": "Ed25519", "x": encode(bytes)}),
            Pair::P256(_) => {
                json!({"kty": "EC", "crv": "P-256", "x": encode(&bytes[1..33]), "y": encode(&bytes[33..])})
            }
            // In the DER of a key of 2048 bits, the modulus follows two headers and a sign byte.
            Pair::Rsa(_) => json!({"kty": "RSA", "n": encode(&bytes[9..265]), "e": "AQAB"}),
        };
        key["kid"] = json!(self.id);
        key
    }

    pub(crate) fn sign(&self, claims: &Value) -> String {
        let algorithm = match self.pair {
            Pair::Ed25519(_) => "EdDSA",
            Pair::P256(_) => "ES256",
            Pair::Rsa(_) => "RS256",
        };
        let signed = unsigned(&json!({"alg": algorithm, "kid": self.id}), claims);
        let random = SystemRandom::new();
        let signature = match &self.pair {
            Pair::Ed25519(pair) => encode(pair.sign(signed.as_bytes())),
            Pair::P256(pair) => encode(pair.sign(&random, signed.as_bytes()).unwrap()),
            Pair::Rsa(pair) => {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(&RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature).unwrap();
                encode(signature)
            }
        };
        format!("{signed}.{signature}")
    }
}
