//! A file that is open in the editor.

use std::path::PathBuf;
use std::sync::Arc;

use synsema_compiler::SourceFile;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::files;
use crate::position::Encoding;

pub(crate) struct Document {
    pub(crate) uri: Url,
    /// As the editor names it.
    pub(crate) path: PathBuf,
    /// Where it really is, or will be once it is saved.
    pub(crate) located: PathBuf,
    pub(crate) version: i32,
    /// The editor's text, saved or not.
    pub(crate) source: Arc<SourceFile>,
}

impl Document {
    pub(crate) fn new(item: TextDocumentItem) -> Self {
        let TextDocumentItem { uri, version, text, .. } = item;
        let path = path_of(&uri);
        let source = Arc::new(SourceFile::new(text.into()));
        Self { uri, located: files::real_path(&path), path, version, source }
    }

    /// Each change refers to the text that the one before it left.
    pub(crate) fn edit(
        &mut self,
        version: i32,
        changes: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) {
        let mut text = self.source.text().to_owned();
        for change in changes {
            let (start, end) = change.range.map_or((0, text.len()), |range| {
                (encoding.offset_in(&text, range.start), encoding.offset_in(&text, range.end))
            });
            text.replace_range(start.min(end)..start.max(end), &change.text);
        }
        self.version = version;
        self.source = Arc::new(SourceFile::new(text.into()));
    }
}

/// A buffer that is no file goes by its whole URI, so that it never stands in for one.
pub(crate) fn path_of(uri: &Url) -> PathBuf {
    let file = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    file.unwrap_or_else(|| format!("/{uri}").into())
}
