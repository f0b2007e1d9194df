//! The files in `.approval`.
//!
//! Invariant: whoever writes tools can write these too, so reading them is bounded and waits for nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use ssh_key::public::KeyData;

use super::signature;
use crate::folder::{APPROVAL_FOLDER, may_be_apple_double};
use crate::model::HexDigest;

pub(super) const STATEMENT_FILE: &str = "statement.json";
const SIGNATURE_SUFFIX: &str = ".sig";

const MAX_STATEMENT_BYTES: u64 = 16_000_000;
const MAX_SIGNATURE_BYTES: u64 = 16_000;
const MAX_SIGNATURES: usize = 32;

/// A statement with its signatures, none of which is checked yet.
pub(super) struct Envelope {
    pub(super) statement: Vec<u8>,
    /// By the names of their files.
    pub(super) signatures: BTreeMap<String, Vec<u8>>,
}

impl Envelope {
    /// There is none if the toolbox has no statement.
    pub(super) fn read(toolbox: &Path) -> Result<Option<Self>, String> {
        let folder = toolbox.join(APPROVAL_FOLDER);
        let unreadable = |name: &str, cause: io::Error| {
            format!("`{APPROVAL_FOLDER}/{name}` cannot be read: {cause}")
        };

        let statement = match read_file(&folder.join(STATEMENT_FILE), MAX_STATEMENT_BYTES) {
            Ok(statement) => statement,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(cause) => return Err(unreadable(STATEMENT_FILE, cause)),
        };
        let names = signature_files(&folder).map_err(|cause| unreadable("", cause))?;
        if names.len() > MAX_SIGNATURES {
            return Err(format!("`{APPROVAL_FOLDER}` holds over {MAX_SIGNATURES} signatures"));
        }
        let mut signatures = BTreeMap::new();
        for name in names {
            let bytes = read_file(&folder.join(&name), MAX_SIGNATURE_BYTES)
                .map_err(|cause| unreadable(&name, cause))?;
            signatures.insert(name, bytes);
        }
        Ok(Some(Self { statement, signatures }))
    }

    /// Each signature's file, with the key that made it or what is wrong with it.
    pub(super) fn keys(&self) -> impl Iterator<Item = (&str, Result<KeyData, String>)> {
        self.signatures
            .iter()
            .map(|(name, bytes)| (name.as_str(), signature::verify(bytes, &self.statement)))
    }

    pub(super) fn add_signature(&mut self, key: &KeyData, signature: Vec<u8>) {
        let hash = HexDigest::of(signature::fingerprint(key));
        self.signatures.insert(format!("{:.16}{SIGNATURE_SUFFIX}", hash.as_str()), signature);
    }

    /// Makes the folder hold this statement, and these signatures and no others.
    pub(super) fn write(&self, toolbox: &Path) -> io::Result<()> {
        let folder = toolbox.join(APPROVAL_FOLDER);
        if folder.is_symlink() {
            return Err(io::Error::other("it is a link"));
        }
        fs::create_dir_all(&folder)?;

        for (name, signature) in &self.signatures {
            replace_file(&folder, name, signature)?;
        }
        replace_file(&folder, STATEMENT_FILE, &self.statement)?;
        for name in signature_files(&folder)? {
            if !self.signatures.contains_key(&name) {
                fs::remove_file(folder.join(name))?;
            }
        }
        File::open(&folder)?.sync_all()
    }
}

fn signature_files(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(SIGNATURE_SUFFIX) && !may_be_apple_double(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

/// Links are followed, since a mounted ConfigMap is made of them.
fn read_file(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    // Opening a named pipe would otherwise wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > max_bytes {
        return Err(io::Error::other(format!("it has over {max_bytes} bytes")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A reader finds the old content or the new, and a link of that name is not followed.
fn replace_file(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    // A temporary file is private by default, and a server that runs as another user reads these.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(content)?;
    draft.as_file().sync_all()?;
    draft.persist(folder.join(name))?;
    Ok(())
}
