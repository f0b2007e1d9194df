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

use super::disk::{self, draft_name, replace_through};
use super::place::Place;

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
            replace_through(&draft_name()?, &make_parents(place)?, name, content, permissions)
        }
        Change::Append(content) => {
            let access = OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE;
            disk::open_file(make_parents(place)?, name, access)?.write_all(content)
        }
        Change::MakeFolder => make_folder(&make_parents(place)?, name).map(drop),
        Change::RemoveFile => Ok(fs::unlinkat(place.parent()?, name, AtFlags::empty())?),
        Change::RemoveFolder(contents) => remove_folder(place, contents),
    }
}

fn make_parents(place: &Place) -> io::Result<OwnedFd> {
    let existing = place.folder.try_clone()?;
    place.missing.iter().try_fold(existing, |parent, name| make_folder(&parent, name))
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
    let mut open = vec![(disk::pass_into(outside, &place.name)?, &*place.name)];
    let mut contents = contents.iter().peekable();
    while let Some((folder, name)) = open.pop() {
        let Some(item) = contents.next_if(|item| item.depth == open.len()) else {
            let parent = open.last().map_or(outside, |(parent, _)| parent.as_fd());
            fs::unlinkat(parent, name, AtFlags::REMOVEDIR)?;
            continue;
        };
        if item.is_folder {
            let inner = disk::pass_into(&folder, &item.name)?;
            open.extend([(folder, name), (inner, &*item.name)]);
        } else {
            fs::unlinkat(&folder, &item.name, AtFlags::empty())?;
            open.push((folder, name));
        }
    }
    Ok(())
}
