//! Keys that verify.

use std::ops::RangeInclusive;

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
            let RsaPublicKeyComponents::<Vec<u8>> { n, e } = (&key).into();
            return Self::rsa(&n, &e);
        }
        Self::p256(der).or_else(|_| Self::ed25519(der))
    }

    /// Takes big-endian numbers.
    pub(super) fn rsa(modulus: &[u8], exponent: &[u8]) -> Result<Self, KeyError> {
        // The library would take a key of another size, and then call every signature wrong.
        let modulus = BigUint::from_bytes_be(modulus);
        if !RSA_BITS.contains(&modulus.bits()) {
            return Err(KeyError::Unsupported);
        }
        // Written again, since some issuers add a leading zero that the library refuses.
        let components = RsaPublicKeyComponents {
            n: modulus.to_bytes_be(),
            e: BigUint::from_bytes_be(exponent).to_bytes_be(),
        };
        let key = components.to_parsed_public_key(&RSA_PKCS1_2048_8192_SHA256);
        Ok(Self { algorithm: Algorithm::Rs256, key: key.map_err(|_| KeyError::Unsupported)? })
    }

    /// Takes a point in SEC 1, or a `SubjectPublicKeyInfo`.
    pub(super) fn p256(bytes: &[u8]) -> Result<Self, KeyError> {
        let key = ParsedPublicKey::new(&ECDSA_P256_SHA256_FIXED, bytes);
        Ok(Self { algorithm: Algorithm::Es256, key: key.map_err(|_| KeyError::Unsupported)? })
    }

    /// Takes the 32 bytes of the key, or a `SubjectPublicKeyInfo`.
    pub(super) fn ed25519(bytes: &[u8]) -> Result<Self, KeyError> {
        let key = ParsedPublicKey::new(&ED25519, bytes);
        Ok(Self { algorithm: Algorithm::EdDsa, key: key.map_err(|_| KeyError::Unsupported)? })
    }

    pub(crate) fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        self.key.verify_sig(message, signature).is_ok()
    }
}
