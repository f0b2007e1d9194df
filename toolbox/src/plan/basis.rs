//! What a pending plan rests on: all that its call found on the disk.
//!
//! Invariant: a thing is hashed before the worker may look at it, so an edit during the call makes
//! the plan stale too.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use synsema_runtime::{FileAction, FileChange, Read};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Basis(BTreeMap<Read, [u8; 32]>);

impl Basis {
    pub(crate) fn add(&mut self, read: Read) {
        self.0.entry(read).or_insert_with_key(fingerprint);
    }

    /// Adds what these changes would replace.
    pub(crate) fn add_targets(&mut self, changes: &[FileChange]) {
        for FileChange { path, action } in changes {
            self.add(Read::Entry(path.clone()));
            if *action == FileAction::RemoveFolder {
                self.add(Read::Listing(path.clone()));
            }
        }
    }

    /// A path that is no longer as it was, if there is one.
    pub(super) fn first_changed(&self) -> Option<&Path> {
        let (read, _) = self.0.iter().find(|(read, hash)| fingerprint(read) != **hash)?;
        Some(path_of(read))
    }
}

fn path_of(read: &Read) -> &Path {
    let (Read::Entry(path) | Read::Listing(path) | Read::Database(path)) = read;
    path
}

/// To be absent or unreadable is a state like any other, which a tool may have acted on.
fn fingerprint(read: &Read) -> [u8; 32] {
    let path = path_of(read);
    let real = real_path(path);
    let mut hash = Sha256::new();
    for name in [&real, &fs::read_link(path).unwrap_or_default()] {
        hash.update(name.as_os_str().as_bytes());
        hash.update([0]);
    }
    let found = match read {
        Read::Entry(_) => entry(&real, &mut hash),
        Read::Listing(_) => listing(&real, &mut hash),
        Read::Database(_) => database(real, &mut hash),
    };
    if let Err(fault) = found {
        hash.update(fault.raw_os_error().unwrap_or_default().to_le_bytes());
    }
    hash.finalize().into()
}

/// Resolves as much of a path as exists.
fn real_path(path: &Path) -> PathBuf {
    let resolved = |start: &Path| {
        let mut real = start.canonicalize().ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    };
    path.ancestors().find_map(resolved).unwrap_or_else(|| path.to_owned())
}

fn entry(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    let kind = fs::metadata(path)?.file_type();
    hash.update([u8::from(kind.is_file()), u8::from(kind.is_dir())]);
    content(path, hash)
}

fn listing(folder: &Path, hash: &mut Sha256) -> io::Result<()> {
    let mut entries = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let status = entry.metadata()?;
        entries.insert(entry.file_name(), if status.is_dir() { u64::MAX } else { status.len() });
    }
    for (name, size) in entries {
        hash.update([name.as_bytes(), &[0], &size.to_le_bytes()].concat());
    }
    Ok(())
}

/// Merely opening a database makes an empty log, so that counts as none.
fn database(mut path: PathBuf, hash: &mut Sha256) -> io::Result<()> {
    entry(&path, hash)?;
    path.as_mut_os_string().push("-wal");
    content(&path, hash)
        .or_else(|it| if it.kind() == ErrorKind::NotFound { Ok(()) } else { Err(it) })
}

/// Only a regular file is read: a pipe or a device might never end.
fn content(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    if !fs::metadata(path)?.is_file() {
        return Ok(());
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut file = BufReader::new(File::from(rustix::fs::open(path, flags, Mode::empty())?));
    while let bytes @ [_, ..] = file.fill_buf()? {
        let length = bytes.len();
        hash.update(bytes);
        file.consume(length);
    }
    Ok(())
}
