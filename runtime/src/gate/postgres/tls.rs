//! Asking for TLS, and judging the server's certificate.
//!
//! Invariant: a server that declines TLS is refused. Nothing falls back to plain text.

use std::io::{Read, Write};
use std::net::IpAddr;
use std::sync::Arc;

use bytes::BytesMut;
use postgres_protocol::message::frontend;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, Error, RootCertStore,
    SignatureScheme, StreamOwned,
};
use url::Host;

use super::config::SslMode;
use super::stream::{Socket, Stream};
use super::{ClientError, Config};

/// Starts TLS on a new socket, unless the URL does without. `roots` is the content of its `sslrootcert`.
pub(super) fn negotiate(
    mut socket: Socket,
    config: &Config,
    roots: Option<&[u8]>,
) -> Result<Stream, ClientError> {
    if config.ssl_mode() == SslMode::Disable {
        return Ok(Stream::Plain(socket));
    }
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    socket.write_all(&request)?;
    // Only one byte is read, so nothing that came in plain text can pass for the server's later word.
    let mut answer = [0];
    socket.read_exact(&mut answer)?;
    match answer {
        [b'S'] => {}
        [b'N'] => return Err(ClientError::NoTls),
        _ => return Err(ClientError::Protocol),
    }

    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let verifier = verifier(config.ssl_mode(), roots, &provider)?;
    let settings = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    let mut session = ClientConnection::new(Arc::new(settings), server_name(&config.host)?)?;
    while session.is_handshaking() {
        session.complete_io(&mut socket)?;
    }
    Ok(Stream::Tls(Box::new(StreamOwned::new(session, socket))))
}

fn server_name(host: &Host) -> Result<ServerName<'static>, Error> {
    match host {
        Host::Domain(name) => name.clone().try_into().map_err(|_| Error::UnsupportedNameType),
        Host::Ipv4(address) => Ok(IpAddr::from(*address).into()),
        Host::Ipv6(address) => Ok(IpAddr::from(*address).into()),
    }
}

fn verifier(
    mode: SslMode,
    roots: Option<&[u8]>,
    provider: &Arc<CryptoProvider>,
) -> Result<Arc<dyn ServerCertVerifier>, ClientError> {
    let checks_name = mode == SslMode::VerifyFull;
    if checks_name && roots.is_none() {
        return Ok(Arc::new(rustls_platform_verifier::Verifier::new(Arc::clone(provider))?));
    }
    let roots = roots.map(Roots::parse).transpose()?;
    let algorithms = provider.signature_verification_algorithms;
    Ok(Arc::new(LibpqVerifier { roots, checks_name, algorithms }))
}

#[derive(Debug)]
struct Roots {
    store: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

impl Roots {
    fn parse(pem: &[u8]) -> Result<Self, ClientError> {
        let certificates =
            Vec::from_iter(CertificateDer::pem_slice_iter(pem).map_while(Result::ok));
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        if store.is_empty() {
            return Err(ClientError::NoRootCertificate);
        }
        Ok(Self { store, certificates })
    }
}

/// Checks what libpq does: the chain if it is given roots, and the name under `verify-full`.
#[derive(Debug)]
struct LibpqVerifier {
    roots: Option<Roots>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl LibpqVerifier {
    /// A signature by such a certificate proves nothing. Checking it would only refuse those of X.509
    /// version 1, which libpq takes and webpki cannot read.
    fn accepts_any_certificate(&self) -> bool {
        self.roots.is_none()
    }
}

impl ServerCertVerifier for LibpqVerifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let certificate = ParsedCertificate::try_from(end_entity)?;
        let chain = verify_server_cert_signed_by_trust_anchor(
            &certificate,
            &roots.store,
            intermediates,
            now,
            self.algorithms.all,
        );
        match chain {
            // A self-signed certificate usually calls itself an authority, which webpki refuses in a
            // server once it has checked the dates. Here the user has named that very certificate.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if roots.certificates.contains(end_entity) => {}
            other => other?,
        }
        if self.checks_name {
            verify_server_name(&certificate, server_name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.accepts_any_certificate() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.accepts_any_certificate() {
            return Ok(HandshakeSignatureValid::assertion());
        }
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};
    use std::thread;
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn a_server_that_declines_tls_is_sent_nothing_more() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let decline = |mut client: TcpStream| {
            client.read_exact(&mut [0; 8]).unwrap();
            client.write_all(b"N").unwrap();
            client.read_to_end(&mut Vec::new()).unwrap()
        };
        let server = thread::spawn(move || decline(listener.accept().unwrap().0));
        let config = Config::parse("postgres://ana:pw@db.example/shop").unwrap();
        let socket = Socket::connect(&[address], Instant::now() + Duration::from_secs(60)).unwrap();
        assert!(matches!(negotiate(socket, &config, None), Err(ClientError::NoTls)));
        assert_eq!(server.join().unwrap(), 0);
    }
}
