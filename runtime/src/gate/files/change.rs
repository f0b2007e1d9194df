//! Every change to the disk.
//!
//! Invariant: nothing else in a run creates, writes, renames or removes a program's files. A
//! change is plain data, judged in full before [`apply`] sees it, and it starts from the handle of
//! the folder that was judged.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};

use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::Errno;

use super::disk;
use super::locks::Handle;
use super::place::Place;
use super::replace::{Attributes, NewFile, replace_file};

pub(super) enum Change<'a> {
    /// Puts a file in the place, whole or not at all, with these permissions or else the usual.
    Replace {
        content: &'a [u8],
        permissions: Option<Mode>,
    },
    Append(&'a [u8]),
    MakeFolder,
    RemoveFile,
    /// Removes these contents, each listed after the folder that holds it, and then the folder.
    RemoveFolder(&'a [Removal]),
}

impl Change<'_> {
    /// What it does, worded to follow "Cannot".
    pub(super) fn action(&self) -> &'static str {
        match self {
            Self::Replace { .. } | Self::Append(_) => "write file",
            Self::MakeFolder => "create directory",
            Self::RemoveFile => "delete file",
            Self::RemoveFolder(_) => "delete directory",
        }
    }
}

pub(super) struct Removal {
    /// How many folders lie between it and the one being removed.
    pub(super) depth: usize,
    pub(super) name: OsString,
    pub(super) is_folder: bool,
}

pub(super) fn apply(place: &Place, change: Change) -> io::Result<()> {
    let name = &*place.name;
    match change {
        Change::Replace { content, permissions } => {
            let draft = disk::draft_name()?;
            let parent = make_parents(place)?;
            let new = NewFile {
                size: content.len() as u64,
                write: &|file| file.write_all(content),
                attributes: permissions.map(|mode| attributes_for(&parent, name, mode)),
            };
            replace_file(&draft, &parent, name, &new)?;
        }
        Change::Append(content) => {
            let parent = make_parents(place)?;
            let access = OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE;
            Handle::open(parent, name, access)?.write_all(content)?;
        }
        Change::MakeFolder => {
            let parent = make_parents(place)?;
            make_folder(&parent, name)?;
        }
        Change::RemoveFile => fs::unlinkat(place.parent()?, name, AtFlags::empty())?,
        Change::RemoveFolder(contents) => remove_folder(place, contents)?,
    }
    Ok(())
}

/// These permissions, and the owner of what is being replaced.
fn attributes_for(parent: &OwnedFd, name: &OsStr, permissions: Mode) -> Attributes {
    let status = fs::statat(parent, name, AtFlags::SYMLINK_NOFOLLOW).ok();
    let owner = status.and_then(|status| Attributes::of(&status).owner);
    Attributes { mode: permissions.as_raw_mode(), owner }
}

/// Makes the folders that are missing above a place, and gives the one that holds its name.
fn make_parents(place: &Place) -> io::Result<OwnedFd> {
    let mut folder = place.folder.try_clone()?;
    for name in &place.missing {
        folder = make_folder(&folder, name)?;
    }
    Ok(folder)
}

fn make_folder(parent: &OwnedFd, name: &OsStr) -> io::Result<OwnedFd> {
    match fs::mkdirat(parent, name, Mode::from_raw_mode(0o777)) {
        // If what exists is not a folder, opening it says so.
        Ok(()) | Err(Errno::EXIST) => Ok(disk::pass_into(parent, name)?),
        Err(other) => Err(other.into()),
    }
}

/// Only the names that were judged go. One that appeared since leaves its folder not empty.
fn remove_folder(place: &Place, contents: &[Removal]) -> io::Result<()> {
    let outside = place.parent()?;
    let outermost = disk::pass_into(outside, &place.name)?;
    // The folders being emptied, outermost first, each with its name.
    let mut stack = vec![(outermost, &*place.name)];
    let mut contents = contents.iter().peekable();
    while let Some((folder, name)) = stack.pop() {
        let Some(item) = contents.next_if(|item| item.depth == stack.len()) else {
            // Nothing more is listed in this folder, so the folder itself can go.
            let parent = match stack.last() {
                Some((parent, _)) => parent.as_fd(),
                None => outside,
            };
            fs::unlinkat(parent, name, AtFlags::REMOVEDIR)?;
            continue;
        };
        if item.is_folder {
            let inner = disk::pass_into(&folder, &item.name)?;
            stack.push((folder, name));
            stack.push((inner, &*item.name));
        } else {
            fs::unlinkat(&folder, &item.name, AtFlags::empty())?;
            stack.push((folder, name));
        }
    }
    Ok(())
}
