//! Hashing what a call reads, so that its plan commits only while all of that is unchanged.
//!
//! Invariant: a thing is hashed before the worker may look at it, so an edit during the call makes
//! the plan stale too. Pending plans hold these hashes, so the way of hashing is a stored format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use sha2::{Digest, Sha256};
use synsema_runtime::{FileAction, FileChange, Read};

use crate::model::ReadSet;

/// Adds a thing as it is now, unless it is there already.
pub(crate) fn add(read_set: &mut ReadSet, read: Read, toolbox: &Path) {
    read_set.entry(read).or_insert_with_key(|read| fingerprint(read, Some(toolbox)));
}

/// Adds what these changes would replace.
pub(crate) fn add_targets(read_set: &mut ReadSet, changes: &[FileChange], toolbox: &Path) {
    for FileChange { path, action } in changes {
        add(read_set, Read::Entry(path.clone()), toolbox);
        if *action == FileAction::RemoveFolder {
            add(read_set, Read::Listing(path.clone()), toolbox);
        }
    }
}

/// A path that differs from how it was found, if there is one. A plan of 0.1.0 hashed whole paths, so for
/// one of those no toolbox is given.
pub(crate) fn first_changed<'a>(read_set: &'a ReadSet, toolbox: Option<&Path>) -> Option<&'a Path> {
    let (read, _) = read_set.iter().find(|(read, hash)| fingerprint(read, toolbox) != **hash)?;
    Some(path_of(read))
}

/// Whether the thing that is read lies in this folder, whatever links lead to it.
pub(crate) fn leads_into(read: &Read, real_folder: &Path) -> bool {
    real_path(path_of(read)).starts_with(real_folder)
}

/// Whether writing these real paths can change what a read finds.
pub(crate) fn is_among(read: &Read, written: &BTreeSet<PathBuf>) -> bool {
    let path = path_of(read);
    let real = real_path(path);
    // A link on the way may have been replaced, so the path counts as it was spelt too.
    if path.ancestors().chain(real.ancestors()).any(|place| written.contains(place)) {
        return true;
    }
    // Paths sort by their segments, so what is in a folder comes straight after it.
    let mut below = written.range(real.clone()..).take_while(|path| path.starts_with(&real));
    matches!(read, Read::Listing(_)) && below.any(|path| path.parent() == Some(&real))
}

pub(crate) fn path_of(read: &Read) -> &Path {
    let (Read::Entry(path) | Read::Listing(path) | Read::Database(path)) = read;
    path
}

/// A path in the toolbox is hashed from there, so that a copy of the folder has the same hashes.
fn fingerprint(read: &Read, toolbox: Option<&Path>) -> [u8; 32] {
    let path = path_of(read);
    let real = real_path(path);
    let mut hash = Sha256::new();

    // Where the path leads counts too, so that pointing a link elsewhere is a change.
    let link_target = fs::read_link(path).unwrap_or_default();
    let from_toolbox = toolbox.and_then(|toolbox| real.strip_prefix(toolbox).ok());
    for name in [from_toolbox.unwrap_or(&real), &link_target] {
        hash.update(name.as_os_str().as_bytes());
        hash.update([0]);
    }
    let hashed = match read {
        Read::Entry(_) => hash_entry(&real, &mut hash),
        Read::Listing(_) => hash_listing(&real, &mut hash),
        Read::Database(_) => hash_database(real, &mut hash),
    };
    // To be absent or unreadable is a state like any other, which a tool may have acted on.
    if let Err(fault) = hashed {
        hash.update(fault.raw_os_error().unwrap_or_default().to_le_bytes());
    }
    hash.finalize().into()
}

/// Resolves as much of a path as exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    for start in path.ancestors() {
        if let Ok(mut real) = start.canonicalize()
            && let Ok(rest) = path.strip_prefix(start)
        {
            real.extend(rest);
            return real;
        }
    }
    path.to_owned()
}

fn hash_entry(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    let kind = fs::metadata(path)?.file_type();
    hash.update([u8::from(kind.is_file()), u8::from(kind.is_dir())]);
    hash_content(path, hash)
}

fn hash_listing(folder: &Path, hash: &mut Sha256) -> io::Result<()> {
    let mut sizes = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        // A folder's own size means nothing, and no file has this one.
        let size = if metadata.is_dir() { u64::MAX } else { metadata.len() };
        sizes.insert(entry.file_name(), size);
    }
    for (name, size) in sizes {
        hash.update(name.as_bytes());
        hash.update([0]);
        hash.update(size.to_le_bytes());
    }
    Ok(())
}

fn hash_database(mut path: PathBuf, hash: &mut Sha256) -> io::Result<()> {
    hash_entry(&path, hash)?;
    path.as_mut_os_string().push("-wal");
    match hash_content(&path, hash) {
        // Merely opening a database makes an empty log, so no log must hash like an empty one.
        Err(fault) if fault.kind() == ErrorKind::NotFound => Ok(()),
        hashed => hashed,
    }
}

/// Only a regular file is read: a pipe or a device might never end.
fn hash_content(path: &Path, hash: &mut Sha256) -> io::Result<()> {
    if !fs::metadata(path)?.is_file() {
        return Ok(());
    }
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty())?);
    let mut reader = BufReader::new(file);
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(());
        }
        hash.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}
