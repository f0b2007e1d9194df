//! The workspace as it would be on disk, which is what hashes are about.
//!
//! Invariant: a buffer that differs from its file only by what editors hide, a byte order mark or
//! the kind of line end, stands for the file's own bytes. Spans from here are not the editor's.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use synsema_compiler::{Loader, Project, SourceFile};
use synsema_grammar::line_ends;

use crate::files;
use crate::workspace::Workspace;

pub(crate) struct AsSaved<'a>(pub(crate) &'a Workspace);

impl AsSaved<'_> {
    pub(crate) fn project(&self, path: &Path) -> io::Result<Project> {
        Ok(Project::load(self.0.name_of(path), self.load(&self.locate(path)?)?, self))
    }
}

impl Loader for AsSaved<'_> {
    fn locate(&self, path: &Path) -> io::Result<PathBuf> {
        self.0.locate(path)
    }

    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>> {
        let file = files::read(located);
        let differs_unseen = |buffer: &str| {
            let file = file.as_deref().ok().and_then(|bytes| str::from_utf8(bytes).ok());
            file.is_some_and(|file| file != buffer && as_shown(file) == as_shown(buffer))
        };
        match self.0.document_at(located) {
            Some(open) if !differs_unseen(open.source.text()) => Ok(Arc::clone(&open.source)),
            _ => Ok(self.0.parsed.parse(located, &file?)),
        }
    }
}

fn as_shown(text: &str) -> String {
    line_ends::normalize(text.strip_prefix('\u{feff}').unwrap_or(text))
}
