//! What the libraries under the runtime read for themselves. The gate opens none of it to a program.

use std::path::{Path, PathBuf};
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

/// Where the C libraries look for a time zone by its name.
const ZONE_FOLDERS: &[&str] = &["/etc/zoneinfo", "/share/zoneinfo", "/usr/share/zoneinfo"];

/// The files and folders to leave readable when a program has a database. Without them SQLite reports
/// no error: it seeds `random()` from the clock and the process id, and takes local time to be UTC.
pub(super) fn for_sqlite() -> Vec<PathBuf> {
    let mut zone_folders: Vec<_> = ZONE_FOLDERS.iter().map(PathBuf::from).collect();
    zone_folders.extend(env::var_os("TZDIR").map(PathBuf::from));
    let mut paths = vec![PathBuf::from("/dev/urandom"), PathBuf::from("/etc/localtime")];
    if let Ok(zone) = env::var("TZ") {
        // It is a name in one of the folders or an absolute path, and either may be a link.
        let zone = zone.strip_prefix(':').unwrap_or(&zone);
        let candidates = zone_folders.iter().map(|folder| folder.join(zone));
        paths.extend(candidates.filter(|path| path.is_file()));
    }
    paths.extend(zone_folders);
    paths
}

/// The files and folders to leave readable when a program has the network. Most systems have only
/// some of them.
pub(super) fn for_network() -> Vec<PathBuf> {
    let mut paths: Vec<_> = NAME_LOOK_UP.iter().chain(CERTIFICATES).map(PathBuf::from).collect();
    // These two variables send TLS to other certificates.
    if let Some(file) = env::var_os("SSL_CERT_FILE") {
        paths.push(file.into());
    }
    if let Some(folders) = env::var_os("SSL_CERT_DIR") {
        for folder in env::split_paths(&folders) {
            // Such a folder is usually made of links, which may lead anywhere.
            let files = files_in(&folder);
            paths.push(folder.canonicalize().unwrap_or(folder));
            for file in files {
                // Each rule keeps a descriptor open, and a folder may hold hundreds of these.
                if !paths.iter().any(|allowed| file.starts_with(allowed)) {
                    paths.push(file);
                }
            }
        }
    }
    paths
}

/// The real paths of a folder's files. What cannot be found is left out, as TLS cannot read it.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let paths = entries.flatten().filter_map(|entry| entry.path().canonicalize().ok());
    paths.filter(|path| path.is_file()).collect()
}
