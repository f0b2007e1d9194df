//! What the libraries under the runtime read for themselves. The gate opens none of it to a program.

use std::path::PathBuf;
use std::{env, fs};

const NAME_LOOK_UP: &[&str] = &[
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/resolv.conf",
    "/run/systemd/resolve",
    // The C library loads the modules that `nsswitch.conf` names.
    "/etc/ld.so.cache",
    "/lib",
    "/lib64",
    "/nix/store",
    "/usr/lib",
    "/usr/lib64",
];

/// Where TLS looks for certificates, and where the links that it finds there lead. The folders
/// above these hold private keys.
const CERTIFICATES: &[&str] = &[
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/cacert.pem",
    "/etc/pki/tls/certs",
    "/etc/security/certificates",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/opt/etc/ssl/certs",
    "/usr/local/share/ca-certificates",
    "/usr/share/ca-certificates",
    "/var/lib/ca-certificates",
];

/// The files and folders to leave readable when a program has the network. Most systems have only
/// some of them.
pub(super) fn for_network() -> Vec<PathBuf> {
    let mut paths: Vec<_> = NAME_LOOK_UP.iter().chain(CERTIFICATES).map(PathBuf::from).collect();
    paths.extend(env::var_os("SSL_CERT_FILE").map(PathBuf::from));
    for folder in env::var_os("SSL_CERT_DIR").iter().flat_map(env::split_paths) {
        // Such a folder is usually made of links, which may lead anywhere.
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        paths.extend(entries.map(|entry| entry.path()).filter(|path| path.is_file()));
        paths.push(folder);
    }
    paths
}
