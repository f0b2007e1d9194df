//! Finding a key in PEM text, as people store it.

use rustls::pki_types::pem::{PemObject, SectionKind};

use super::KeyError;

/// Each section of a known kind, in order, with its DER.
pub(super) fn sections(pem: &[u8]) -> Result<Vec<(SectionKind, Vec<u8>)>, KeyError> {
    let pem = normalize(str::from_utf8(pem).map_err(|_| KeyError::NotPem)?);
    // The first is the label of PKCS #8, and the second a header of OpenSSL's older format.
    if pem.contains("-----BEGIN ENCRYPTED ") || pem.contains("Proc-Type: 4,ENCRYPTED") {
        return Err(KeyError::Encrypted);
    }
    // The reader's own errors quote the text, so they are dropped.
    let sections = <(SectionKind, Vec<u8>)>::pem_slice_iter(pem.as_bytes());
    sections.collect::<Result<_, _>>().map_err(|_| KeyError::NotPem)
}

/// Undoes what editors and env files do to a key. A program cannot mend one that is a secret.
fn normalize(pem: &str) -> String {
    let pem = pem.trim_start_matches('\u{feff}');
    // A key that was copied out of JSON keeps its escapes. PEM itself has no backslash.
    let pem = pem.replace("\\r", "\r").replace("\\n", "\n");
    // The reader skips this label, and the parser of public keys takes either content.
    let pem = pem.replace(" RSA PUBLIC KEY-----", " PUBLIC KEY-----");
    let lines: Vec<&str> = pem.lines().map(str::trim).collect();
    lines.join("\n")
}
