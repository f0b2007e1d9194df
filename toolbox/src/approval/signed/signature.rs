//! One SSH signature, as `ssh-keygen -Y sign` writes it.

use ssh_key::public::KeyData;
use ssh_key::{Algorithm, EcdsaCurve, HashAlg, PublicKey, SshSig};

/// What keeps a signature that was made for another purpose, such as a Git commit, from approving.
pub(super) const NAMESPACE: &str = "synsema-approval";

/// A hardware key ends its signature with a byte of flags and a four-byte counter (OpenSSH's `PROTOCOL.u2f`).
const FLAGS_FROM_END: usize = 5;
const USER_PRESENT: u8 = 0x01;

/// The key that made this signature of the message. An error is worded to follow the file's name.
pub(super) fn verify(armoured: &[u8], message: &[u8]) -> Result<KeyData, String> {
    let armoured = armoured.strip_prefix("\u{feff}".as_bytes()).unwrap_or(armoured).trim_ascii();
    let signature =
        SshSig::from_pem(armoured).map_err(|fault| format!("is not an SSH signature ({fault})"))?;
    let key = signature.public_key();

    if signature.namespace() != NAMESPACE {
        return Err(format!(
            "was made for the namespace `{}`, not `{NAMESPACE}`",
            signature.namespace()
        ));
    }
    if !is_supported(key) {
        return Err(format!("is by a key of the type {}, which is not supported", key.algorithm()));
    }
    if PublicKey::from(key.clone()).verify(NAMESPACE, message, &signature).is_err() {
        return Err("is not a signature of this statement".to_owned());
    }
    // The library checks that the flags were signed, and not what they say.
    if is_hardware_key(key) && !was_touched(&signature) {
        return Err("was made by a hardware key that nobody touched".to_owned());
    }
    Ok(key.clone())
}

pub(super) fn is_supported(key: &KeyData) -> bool {
    is_hardware_key(key)
        || matches!(
            key.algorithm(),
            Algorithm::Ed25519
                | Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 }
                | Algorithm::Rsa { .. }
        )
}

/// As `ssh-keygen -l` shows it.
pub(super) fn fingerprint(key: &KeyData) -> String {
    PublicKey::from(key.clone()).fingerprint(HashAlg::Sha256).to_string()
}

fn is_hardware_key(key: &KeyData) -> bool {
    matches!(key.algorithm(), Algorithm::SkEd25519 | Algorithm::SkEcdsaSha2NistP256)
}

fn was_touched(signature: &SshSig) -> bool {
    let flags = signature.signature_bytes().iter().nth_back(FLAGS_FROM_END - 1);
    flags.is_some_and(|flags| flags & USER_PRESENT != 0)
}
