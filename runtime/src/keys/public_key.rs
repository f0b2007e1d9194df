//! Keys that verify.

use std::ops::RangeInclusive;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::error::KeyRejected;
use aws_lc_rs::rsa;
use aws_lc_rs::signature::{
    ECDSA_P256_SHA256_FIXED, ED25519, ParsedPublicKey, RSA_PKCS1_2048_8192_SHA256,
    RsaPublicKeyComponents,
};
use num_bigint::BigUint;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::SectionKind;
use rustls::server::ParsedCertificate;

use super::{Algorithm, KeyError, PrivateKey, pem};

const RSA_BITS: RangeInclusive<u64> = 2048..=8192;

pub(crate) struct PublicKey {
    algorithm: Algorithm,
    key: ParsedPublicKey,
}

impl PublicKey {
    /// Reads the first public key, certificate or private key. A certificate only carries its key:
    /// its issuer and its dates are not checked.
    pub(crate) fn from_pem(pem: &[u8]) -> Result<Self, KeyError> {
        let sections = pem::sections(pem)?;
        match sections.first() {
            Some((SectionKind::PublicKey, der)) => Self::from_der(der),
            Some((SectionKind::Certificate, der)) => Self::from_certificate(der),
            Some((
                SectionKind::PrivateKey | SectionKind::RsaPrivateKey | SectionKind::EcPrivateKey,
                _,
            )) => PrivateKey::from_pem(pem)?.public_key(),
            _ => Err(KeyError::NotPem),
        }
    }

    fn from_certificate(der: &[u8]) -> Result<Self, KeyError> {
        let der = CertificateDer::from(der);
        let certificate = ParsedCertificate::try_from(&der).map_err(|_| KeyError::Unsupported)?;
        Self::from_der(&certificate.subject_public_key_info())
    }

    /// Reads a `SubjectPublicKeyInfo`, or the `RSAPublicKey` of PKCS #1.
    pub(super) fn from_der(der: &[u8]) -> Result<Self, KeyError> {
        if let Ok(key) = rsa::PublicKey::from_der(der) {
            let bits = modulus_bits(&key).ok_or(KeyError::Unsupported)?;
            check_rsa_size(bits)?;
            let key = ParsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, der);
            return Self::new(Algorithm::Rs256, key);
        }
        Self::p256(der).or_else(|_| Self::ed25519(der))
    }

    /// Takes big-endian numbers.
    pub(super) fn rsa(modulus: &[u8], exponent: &[u8]) -> Result<Self, KeyError> {
        let modulus = BigUint::from_bytes_be(modulus);
        check_rsa_size(modulus.bits())?;
        // Written again, since some issuers add a leading zero that the library refuses.
        let components = RsaPublicKeyComponents {
            n: modulus.to_bytes_be(),
            e: BigUint::from_bytes_be(exponent).to_bytes_be(),
        };
        Self::new(Algorithm::Rs256, components.to_parsed_public_key(&RSA_PKCS1_2048_8192_SHA256))
    }

    /// Takes a point in SEC 1, or a `SubjectPublicKeyInfo`.
    pub(super) fn p256(bytes: &[u8]) -> Result<Self, KeyError> {
        Self::new(Algorithm::Es256, ParsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, bytes))
    }

    /// Takes the 32 bytes of the key, or a `SubjectPublicKeyInfo`.
    pub(super) fn ed25519(bytes: &[u8]) -> Result<Self, KeyError> {
        Self::new(Algorithm::EdDsa, ParsedPublicKey::new(&ED25519, bytes))
    }

    fn new(
        algorithm: Algorithm,
        parsed: Result<ParsedPublicKey, KeyRejected>,
    ) -> Result<Self, KeyError> {
        Ok(Self { algorithm, key: parsed.map_err(|_| KeyError::Unsupported)? })
    }

    pub(crate) fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.key.verify_sig(message, signature).is_ok()
    }
}

/// The library would take a key of another size, and then call every signature wrong.
fn check_rsa_size(bits: u64) -> Result<(), KeyError> {
    if RSA_BITS.contains(&bits) { Ok(()) } else { Err(KeyError::Unsupported) }
}

/// Of the library's types for public keys, only the one for encryption tells its size.
fn modulus_bits(key: &rsa::PublicKey) -> Option<u64> {
    let key = rsa::PublicEncryptingKey::from_der(key.as_der().ok()?.as_ref()).ok()?;
    key.key_size_bits().try_into().ok()
}
