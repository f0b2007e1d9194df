//! Variables that are files in a folder, as Docker and Kubernetes mount them.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

use crate::model::{Environment, Error, Result};

/// As much as Kubernetes lets a secret hold.
const MAX_BYTES: u64 = 1 << 20;

/// Sets a variable for each file, in place of any that has its name.
pub(crate) fn read_secrets(folder: &Path, variables: &mut Environment) -> Result<()> {
    let unreadable = Error::cannot("read the secrets in", folder);
    for entry in fs::read_dir(folder).map_err(&unreadable)? {
        let entry = entry.map_err(&unreadable)?;
        let path = entry.path();
        // Kubernetes keeps the real files in hidden folders, and shows them through links.
        if entry.file_name().as_encoded_bytes().starts_with(b".") || !path.is_file() {
            continue;
        }
        match read_value(&path) {
            Ok(value) => variables.set(entry.file_name(), value),
            // It has been removed since it was listed.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => return Err(Error::cannot("read the secret", &path)(cause)),
        }
    }
    Ok(())
}

/// An editor or `echo` adds a byte order mark or a final line end, which is no part of the value.
fn read_value(path: &Path) -> io::Result<OsString> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it has more than {MAX_BYTES} bytes")));
    }
    let mut value = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    while let [rest @ .., b'\r' | b'\n'] = value {
        value = rest;
    }
    Ok(OsString::from_vec(value.to_vec()))
}
