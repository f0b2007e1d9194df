//! Giving a file new content, and keeping its owner and mode.
//!
//! Invariant: a reader sees the old content or the new, unless the file cannot be swapped for another.
//! Then it is written in place. Both ways start from the folder's handle and follow no link.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{self, AtFlags, FileType, Gid, Mode, OFlags, RawMode, Stat, Uid};
use rustix::io::Errno;

use super::disk::{self, DEFAULT_PERMISSIONS};

/// Whose a file or a folder is, and who may use it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attributes {
    /// Its permissions.
    pub mode: RawMode,
    /// The ids of its user and its group, if they are known.
    pub owner: Option<(u32, u32)>,
}

impl Attributes {
    /// Those of what was examined. New content never gets the right to run as its owner or group.
    pub fn of(status: &Stat) -> Self {
        let is_folder = FileType::from_raw_mode(status.st_mode).is_dir();
        let kept_bits = if is_folder { 0o7777 } else { 0o777 };
        Self { mode: status.st_mode & kept_bits, owner: Some((status.st_uid, status.st_gid)) }
    }

    /// Gives them to an open file or folder. It is false if only the mode could be given, since this
    /// process may not give things away.
    pub fn give_to(self, handle: impl AsFd) -> io::Result<bool> {
        let status = fs::fstat(&handle)?;
        let mut has_owner = true;
        if let Some((user, group)) = self.owner
            && (user, group) != (status.st_uid, status.st_gid)
        {
            let group = Some(Gid::from_raw(group));
            has_owner = fs::fchown(&handle, Some(Uid::from_raw(user)), group).is_ok();
            if !has_owner {
                // The group alone still lets in those who shared the file.
                _ = fs::fchown(&handle, None, group);
            }
        }
        // This comes last, because changing the owner can clear bits of the mode.
        fs::fchmod(&handle, Mode::from_raw_mode(self.mode))?;
        Ok(has_owner)
    }
}

/// What a file is to become.
pub struct NewFile<'a> {
    /// How many bytes `write` writes.
    pub size: u64,
    /// Writes the content to an empty file. It may be called again on another.
    pub write: &'a dyn Fn(&mut File) -> io::Result<()>,
    /// With none, it gets those of any new file.
    pub attributes: Option<Attributes>,
}

/// Puts a file under `name`, by way of one called `draft`.
pub fn replace_file(draft: &str, parent: &OwnedFd, name: &OsStr, new: &NewFile) -> io::Result<()> {
    // Writing in place would also change a file's other names, which no grant has been asked about.
    let may_write_in_place =
        fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).is_ok_and(|status| {
            FileType::from_raw_mode(status.st_mode).is_file() && status.st_nlink <= 1
        });

    let Err(cause) = swap(draft, parent, name, new, may_write_in_place) else { return Ok(()) };
    // If the clean-up fails too, the first error is still the one to report.
    _ = fs::unlinkat(parent, draft, AtFlags::empty());
    if may_write_in_place && forbids_only_a_swap(&cause) {
        return write_in_place(parent, name, new);
    }
    Err(cause)
}

/// Writes a draft and renames it. `tempfile` works from paths, which a swapped folder would redirect.
fn swap(
    draft: &str,
    parent: &OwnedFd,
    name: &OsStr,
    new: &NewFile,
    must_keep_owner: bool,
) -> io::Result<()> {
    // A draft that is to get other attributes starts private, so that it is never open to more people.
    let mode = if new.attributes.is_some() { Mode::RUSR | Mode::WUSR } else { DEFAULT_PERMISSIONS };
    let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
    let mut file = File::from(fs::openat(parent, draft, flags, mode)?);
    if let Some(attributes) = new.attributes {
        let has_owner = attributes.give_to(&file)?;
        if must_keep_owner && !has_owner {
            return Err(Errno::PERM.into());
        }
    }
    (new.write)(&mut file)?;
    Ok(fs::renameat(parent, draft, parent, name)?)
}

/// A file that is mounted alone cannot be renamed over, and its folder is often read-only. One that
/// belongs to another user may be writable all the same.
fn forbids_only_a_swap(cause: &io::Error) -> bool {
    matches!(
        Errno::from_io_error(cause),
        Some(Errno::BUSY | Errno::ROFS | Errno::ACCESS | Errno::PERM)
    )
}

fn write_in_place(parent: &OwnedFd, name: &OsStr, new: &NewFile) -> io::Result<()> {
    let mut file = disk::open_file(parent, name, OFlags::WRONLY)?;
    // Find out that the disk is too full while the old content is still whole.
    #[cfg(target_os = "linux")]
    if let Err(full @ (Errno::NOSPC | Errno::DQUOT)) =
        fs::fallocate(&file, fs::FallocateFlags::KEEP_SIZE, 0, new.size)
    {
        return Err(full.into());
    }
    // A kill then leaves a start of the new content, which recovery can tell from an edit.
    file.set_len(0)?;
    (new.write)(&mut file)
}
