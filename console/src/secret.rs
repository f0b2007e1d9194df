//! Unguessable texts.

use std::io;

use data_encoding::BASE64URL_NOPAD;
use sha2::{Digest, Sha256};

/// 256 random bits, fit for a URL or a cookie.
pub(crate) fn generate() -> io::Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(BASE64URL_NOPAD.encode(&bytes))
}

/// Another secret that follows from this one, and tells nothing of it.
pub(crate) fn derive(secret: &str, purpose: &str) -> String {
    BASE64URL_NOPAD.encode(&Sha256::digest(format!("{purpose}:{secret}")))
}

/// It compares hashes, so the time that it takes does not tell how much of a guess was right.
pub(crate) fn matches(secret: &str, guess: &str) -> bool {
    Sha256::digest(secret) == Sha256::digest(guess)
}
