//! Public-key signatures: reading keys, signing, and verifying messages and tokens.
//!
//! Invariant: nothing here knows the language's values or the gate, so a server can use it too.
//!
//! Invariant: a key has exactly one algorithm, so a token has no say in how it is verified. No error
//! quotes any part of a key.

mod claims;
mod key_set;
mod pem;
mod private_key;
mod public_key;
mod token;

pub(crate) use claims::ExpectedClaims;
pub use key_set::KeySet;
pub(crate) use private_key::PrivateKey;
pub(crate) use public_key::PublicKey;
pub use token::Token;

/// What a key signs with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// RSA with PKCS #1 v1.5 padding and SHA-256.
    Rs256,
    /// ECDSA on P-256 with SHA-256. A signature is `r` and then `s`, in 64 bytes.
    Es256,
    /// Ed25519.
    EdDsa,
}

impl Algorithm {
    /// The algorithm that a token's header or a JSON Web Key calls by this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Rs256, Self::Es256, Self::EdDsa].into_iter().find(|it| it.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Rs256 => "RS256",
            Self::Es256 => "ES256",
            Self::EdDsa => "EdDSA",
        }
    }

    fn kind_of_key(self) -> &'static str {
        match self {
            Self::Rs256 => "an RSA key",
            Self::Es256 => "a P-256 key",
            Self::EdDsa => "an Ed25519 key",
        }
    }

    /// Fails unless a key of this algorithm serves for the `wanted` one.
    pub(crate) fn require(self, wanted: Self) -> Result<(), KeyError> {
        if self == wanted {
            return Ok(());
        }
        Err(KeyError::WrongKind { found: self, wanted })
    }
}

/// Why a key cannot be used. Each message continues a sentence that starts with the key's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum KeyError {
    #[error("must be a key in PEM, from its `-----BEGIN` line to its `-----END` line")]
    NotPem,
    #[error("is protected by a passphrase; `openssl pkey` writes a copy that is not")]
    Encrypted,
    #[error("must be a private key, since a public one cannot sign")]
    NotPrivate,
    #[error("must be a valid key for P-256, Ed25519, or RSA with 2048 to 8192 bits")]
    Unsupported,
    #[error("must be {}, got {}", .wanted.kind_of_key(), .found.kind_of_key())]
    WrongKind { found: Algorithm, wanted: Algorithm },
    #[error("must be a JSON Web Key Set, which has a list of `keys`")]
    NotKeySet,
    #[error("holds no key that verifies RS256, ES256 or EdDSA")]
    NoUsableKey,
    #[error("could not be used to sign")]
    CannotSign,
}
