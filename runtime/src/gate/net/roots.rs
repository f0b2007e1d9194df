//! The certificates that a server's chain must lead to.

use std::sync::OnceLock;

use ureq::tls::RootCerts;

static PRELOADED: OnceLock<RootCerts> = OnceLock::new();

/// Reads the system's certificates now, for the workers that this process will fork. On Linux the
/// platform's verifier uses just these, so the verdicts are the same.
#[cfg(target_os = "linux")]
pub(crate) fn preload_root_certificates() {
    let found = rustls_native_certs::load_native_certs().certs;
    // With none, the platform's verifier is left to say so.
    if !found.is_empty() {
        let certificates = found.iter().map(|der| ureq::tls::Certificate::from_der(der).to_owned());
        PRELOADED.get_or_init(|| certificates.into());
    }
}

pub(super) fn root_certificates() -> RootCerts {
    PRELOADED.get().cloned().unwrap_or(RootCerts::PlatformVerifier)
}
