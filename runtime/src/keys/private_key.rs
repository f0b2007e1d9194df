//! Keys that sign.
//!
//! Invariant: a signature follows from the key and the message alone, so a commit repeats the
//! signature that its preview showed.

use aws_lc_rs::encoding::{AsBigEndian, EcPrivateKeyBin};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, Ed25519KeyPair, KeyPair, RSA_PKCS1_SHA256,
    RsaKeyPair,
};
use p256::ecdsa::signature::Signer;
use rustls::pki_types::pem::SectionKind;

use super::{Algorithm, KeyError, PublicKey, pem};

pub(crate) enum PrivateKey {
    Rsa(RsaKeyPair),
    P256(EcdsaKeyPair),
    Ed25519(Ed25519KeyPair),
}

impl PrivateKey {
    /// Reads the first private key, which may be in PKCS #8, PKCS #1 or SEC 1.
    pub(crate) fn from_pem(pem: &[u8]) -> Result<Self, KeyError> {
        let sections = pem::sections(pem)?;
        if sections.is_empty() {
            return Err(KeyError::NotPem);
        }
        for (kind, der) in &sections {
            let key = match kind {
                SectionKind::PrivateKey => Self::from_pkcs8(der),
                SectionKind::RsaPrivateKey => RsaKeyPair::from_der(der).ok().map(Self::Rsa),
                SectionKind::EcPrivateKey => Self::p256(der),
                _ => continue,
            };
            return key.ok_or(KeyError::Unsupported);
        }
        Err(KeyError::NotPrivate)
    }

    fn from_pkcs8(der: &[u8]) -> Option<Self> {
        if let Ok(key) = RsaKeyPair::from_pkcs8(der) {
            return Some(Self::Rsa(key));
        }
        if let Ok(key) = Ed25519KeyPair::from_pkcs8(der) {
            return Some(Self::Ed25519(key));
        }
        Self::p256(der)
    }

    fn p256(der: &[u8]) -> Option<Self> {
        let key = EcdsaKeyPair::from_private_key_der(&ECDSA_P256_SHA256_FIXED_SIGNING, der);
        key.ok().map(Self::P256)
    }

    pub(crate) fn algorithm(&self) -> Algorithm {
        match self {
            Self::Rsa(_) => Algorithm::Rs256,
            Self::P256(_) => Algorithm::Es256,
            Self::Ed25519(_) => Algorithm::EdDsa,
        }
    }

    pub(super) fn public_key(&self) -> Result<PublicKey, KeyError> {
        match self {
            Self::Rsa(key) => PublicKey::from_der(key.public_key().as_ref()),
            Self::P256(key) => PublicKey::p256(key.public_key().as_ref()),
            Self::Ed25519(key) => PublicKey::ed25519(key.public_key().as_ref()),
        }
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Result<Vec<u8>, KeyError> {
        let signature = match self {
            Self::Rsa(key) => sign_with_rsa(key, message),
            Self::P256(key) => sign_with_p256(key, message),
            Self::Ed25519(key) => key.try_sign(message).ok().map(|it| it.as_ref().to_vec()),
        };
        signature.ok_or(KeyError::CannotSign)
    }
}

fn sign_with_rsa(key: &RsaKeyPair, message: &[u8]) -> Option<Vec<u8>> {
    let mut signature = vec![0; key.public_modulus_len()];
    // The library ignores the generator, and this padding has no random part.
    key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message, &mut signature).ok()?;
    Some(signature)
}

/// AWS-LC would draw a random nonce. `p256` derives it from the key and the message, by RFC 6979.
fn sign_with_p256(key: &EcdsaKeyPair, message: &[u8]) -> Option<Vec<u8>> {
    let scalar: EcPrivateKeyBin = key.private_key().as_be_bytes().ok()?;
    let key = p256::ecdsa::SigningKey::from_slice(scalar.as_ref()).ok()?;
    let signature: p256::ecdsa::Signature = key.try_sign(message).ok()?;
    Some(signature.to_bytes().to_vec())
}
