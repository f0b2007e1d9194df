//! HTTPS through the binary, against a loopback server with a certificate for `post.localhost`.

#![cfg(test)]
#![expect(
    clippy::disallowed_types,
    reason = "the test runs the server that the product is tried on"
)]

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use rustls::crypto::aws_lc_rs;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use synsema_test_support::Folder;

const AUTHORITY: &str = include_str!("../certificates/authority.pem");
const ANOTHER_AUTHORITY: &str = include_str!("../certificates/another.pem");

#[test]
fn a_trusted_certificate_for_the_host_is_accepted() {
    assert_eq!(visit("post.localhost", AUTHORITY), "200 delivered P-101\n");
}

#[test]
fn a_certificate_for_another_host_fails() {
    let printed = visit("parcels.localhost", AUTHORITY);
    assert!(printed.starts_with("0 ") && printed.contains("not valid for name"), "{printed}");
}

#[test]
fn a_certificate_from_an_unknown_authority_fails() {
    let printed = visit("post.localhost", ANOTHER_AUTHORITY);
    assert!(printed.starts_with("0 ") && printed.contains("UnknownIssuer"), "{printed}");
}

#[test]
fn a_call_finds_certificates_by_a_path_from_the_hosts_working_directory() {
    for (variable, path) in [("SSL_CERT_FILE", "roots/a.pem"), ("SSL_CERT_DIR", "none:roots")] {
        let port = serve_once();
        let tool = format!(
            r#"intent: "Asks."
require net("post.localhost")
export task ask()
    give http_get("https://post.localhost:{port}/")["body"]
"#
        );
        let files = [(".lampson/tools/ask.syn", &*tool), ("roots/a.pem", AUTHORITY)];
        let mut folder = Folder::holding(&files).unwrap();
        folder.set_variable(variable, path);
        folder.approve().unwrap();
        let output = folder.run(&["tools", "call", "ask"]).unwrap();
        assert_eq!(output.stdout, "delivered\n", "{variable}: {output:?}");
    }
}

/// What a program that trusts only `authority` prints after it asks the server, as `host`.
fn visit(host: &str, authority: &str) -> String {
    let port = serve_once();
    let program = format!(
        r#"require net("{host}")
let reply be http_get("https://{host}:{port}/")
when reply["ok"]
    print(reply["status"], reply["body"], reply["headers"]["X-Parcel"])
otherwise
    print(reply["status"], reply["error"])
"#
    );
    let mut folder = Folder::new().unwrap();
    folder.write("main.syn", program).unwrap();
    folder.write("roots.pem", authority).unwrap();
    folder.set_variable("SSL_CERT_FILE", "roots.pem");
    let output = folder.run(&["run", "main.syn"]).unwrap();
    assert_eq!(output.status, 0, "{}", output.stderr);
    output.stdout
}

fn serve_once() -> u16 {
    let certificate = CertificateDer::from_pem_slice(include_bytes!("../certificates/post.pem"));
    let key = PrivateKeyDer::from_pem_slice(include_bytes!("../certificates/post.key"));
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.unwrap()], key.unwrap());
    let session = ServerConnection::new(Arc::new(config.unwrap())).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        let mut stream = StreamOwned::new(session, listener.accept()?.0);
        BufReader::new(&mut stream).lines().map_while(io::Result::ok).find(String::is_empty);
        stream.write_all(
            b"HTTP/1.1 200 OK\r\nX-Parcel: P-101\r\nContent-Length: 9\r\n\r\ndelivered",
        )?;
        stream.flush()
    });
    port
}
