//! Deciding what a write changes.
//!
//! Invariant: every path that a change touches is judged before the change begins, so a denied one
//! leaves nothing behind. The change itself is made by [`Permit::apply`] alone.

use std::io;

use rustix::fs::{FileType, Mode};

use super::access::{Access, Files};
use super::change::{Change, Removal};
use super::permit::Permit;
use super::place::LastLink;
use super::walk::{Visit, Walk};
use crate::error::Result;
use crate::value::Text;

impl Files<'_> {
    pub(crate) fn write(&self, path: &str, content: &[u8]) -> Result<()> {
        let mut permit = self.permit(Access::Write, path, LastLink::Target)?;
        let permissions = kept_permissions(&permit)?;
        if permit.place().named_by_link {
            // It is the link that is replaced, and that is another place.
            permit = self.permit(Access::Write, path, LastLink::Itself)?;
        }
        permit.apply(Change::Replace { content, permissions })
    }

    pub(crate) fn append(&self, path: &str, content: &[u8]) -> Result<()> {
        let permit = self.permit(Access::Write, path, LastLink::Target)?;
        permit.apply(Change::Append(content))
    }

    /// Rewrites a text file in its own encoding. It needs to read too, since its errors tell what
    /// the file holds.
    pub(crate) fn edit(
        &self,
        path: &str,
        rewrite: impl FnOnce(Text) -> Result<Text>,
    ) -> Result<()> {
        let permit = self.permit(Access::Write, path, LastLink::Target)?;
        self.judge_also(Access::Read, &permit)?;
        let (old_text, encoding) = permit.open_file()?.text_and_encoding()?;
        let new_text = rewrite(old_text.into())?;
        let permissions = kept_permissions(&permit)?;
        permit.apply(Change::Replace { content: &encoding.file_of(&new_text), permissions })
    }

    pub(crate) fn make_folder(&self, path: &str) -> Result<()> {
        let permit = self.permit(Access::Write, path, LastLink::Target)?;
        match permit.kind()? {
            Some(FileType::Directory) => return Ok(()),
            Some(_) => return Err(permit.cannot("create directory", &is_a("file"))),
            None => {}
        }
        // The folders above are made too, so each needs a grant. The outermost is judged first.
        for levels in (1..=permit.place().absent_folders()).rev() {
            self.judge_above(&permit, levels)?;
        }
        permit.apply(Change::MakeFolder)
    }

    pub(crate) fn delete_file(&self, path: &str) -> Result<()> {
        // Deleting a link removes the link, so its target needs no grant.
        let permit = self.permit(Access::Write, path, LastLink::Itself)?;
        match permit.kind()? {
            None => Err(permit.error("File not found")),
            Some(FileType::Directory) => Err(permit.cannot("delete file", &is_a("directory"))),
            Some(_) => permit.apply(Change::RemoveFile),
        }
    }

    pub(crate) fn delete_folder(&self, path: &str, recursive: bool) -> Result<()> {
        let permit = self.permit(Access::Write, path, LastLink::Target)?;
        let refuse = |kind| Err(permit.cannot("delete directory", &is_a(kind)));
        let kind = permit.kind()?;
        // The permit is for the link's target, which the program did not ask to delete.
        if permit.place().named_by_link {
            return refuse("link, which delete_file removes");
        }
        match kind {
            None => return Err(permit.error("Directory not found")),
            Some(FileType::Directory) => {}
            Some(_) => return refuse("file"),
        }
        let contents = if recursive { self.judged_contents(&permit)? } else { Vec::new() };
        permit.apply(Change::RemoveFolder(&contents))
    }

    /// All that is below a folder. It fails unless every entry may be written.
    fn judged_contents(&self, folder: &Permit) -> Result<Vec<Removal>> {
        let failed = |cause| folder.cannot("delete directory", &cause);
        let mut contents = Vec::new();
        let mut walk = Walk::below(folder.place()).map_err(failed)?;
        while let Some(Visit { entry, path, .. }) = walk.advance() {
            // A denial or a plan tells the entry's name.
            self.note_entry(folder, &path)?;
            self.judge_below(folder, &path)?;
            let is_folder = entry.is_folder();
            if is_folder {
                walk.enter(&path).map_err(failed)?;
            }
            let depth = path.iter().skip(1).count();
            contents.push(Removal { depth, name: entry.name, is_folder });
        }
        Ok(contents)
    }
}

/// The permissions of the file about to be replaced, if there is one.
fn kept_permissions(permit: &Permit) -> Result<Option<Mode>> {
    let Some(status) = permit.status()? else { return Ok(None) };
    status.require_regular().map_err(|cause| permit.cannot("write file", &cause))?;
    Ok(status.permissions)
}

fn is_a(kind: &str) -> io::Error {
    io::Error::other(format!("it is a {kind}"))
}
