//! Keeping, reading back and comparing the bytes of files, a piece at a time.
//!
//! Invariant: however large the files of a revision are, only [`MAX_INLINE_BYTES`] of them and one
//! chunk are in memory.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use crate::model::{self, Bytes};
use crate::store::Store;

/// The most that one revision holds in itself. What comes after that is stored in chunks.
const MAX_INLINE_BYTES: u64 = 8 << 20;

const CHUNK_BYTES: u64 = model::CHUNK_BYTES as u64;

/// Decides where the bytes of one revision are kept.
pub(super) struct Keeper<'a> {
    /// With none, the revision is only to be shown, and everything stays in memory.
    store: Option<&'a dyn Store>,
    inline_bytes: u64,
}

impl<'a> Keeper<'a> {
    pub(super) fn new(store: Option<&'a dyn Store>) -> Self {
        Self { store, inline_bytes: 0 }
    }

    /// Keeps the first `size` bytes of `content`, or all of it if there are fewer.
    pub(super) fn keep(&mut self, content: impl Read, size: u64) -> io::Result<Bytes> {
        let mut content = content.take(size);
        if let Some(store) = self.store
            && self.inline_bytes + size > MAX_INLINE_BYTES
        {
            return store_chunks(store, content);
        }
        self.inline_bytes += size;
        Ok(Bytes::Inline(read_up_to(&mut content, size)?))
    }
}

fn store_chunks(store: &dyn Store, mut content: impl Read) -> io::Result<Bytes> {
    let mut size = 0;
    let mut chunks = Vec::new();
    loop {
        let chunk = read_up_to(&mut content, CHUNK_BYTES)?;
        if chunk.is_empty() {
            return Ok(Bytes::Chunked { size, chunks });
        }
        size += chunk.len() as u64;
        chunks.push(store.add_chunk(&chunk).map_err(io::Error::other)?);
    }
}

fn read_up_to(content: &mut impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(limit.min(CHUNK_BYTES) as usize);
    content.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn pieces<'a>(
    bytes: &'a Bytes,
    store: &'a dyn Store,
) -> Box<dyn Iterator<Item = io::Result<Cow<'a, [u8]>>> + 'a> {
    match bytes {
        Bytes::Inline(bytes) => {
            Box::new(bytes.chunks(CHUNK_BYTES as usize).map(|piece| Ok(piece.into())))
        }
        Bytes::Chunked { chunks, .. } => Box::new(
            chunks.iter().map(|hash| store.chunk(hash).map(Cow::Owned).map_err(io::Error::other)),
        ),
    }
}

/// Writes all but the first `skipped` bytes.
pub(super) fn write(
    bytes: &Bytes,
    mut skipped: u64,
    store: &dyn Store,
    out: &mut impl Write,
) -> io::Result<()> {
    for piece in pieces(bytes, store) {
        let piece = piece?;
        out.write_all(piece.get(skipped as usize..).unwrap_or_default())?;
        skipped = skipped.saturating_sub(piece.len() as u64);
    }
    Ok(())
}

/// All of them at once, for a diff.
pub(crate) fn load<'a>(bytes: &'a Bytes, store: &dyn Store) -> io::Result<Cow<'a, [u8]>> {
    if let Bytes::Inline(bytes) = bytes {
        return Ok(bytes.into());
    }
    let mut loaded = Vec::new();
    write(bytes, 0, store, &mut loaded)?;
    Ok(loaded.into())
}

/// Whether all that is left in `file` is the start of these bytes, or the whole of them.
pub(super) fn start_with(
    bytes: &Bytes,
    store: &dyn Store,
    mut file: impl Read,
) -> io::Result<bool> {
    for piece in pieces(bytes, store) {
        let piece = piece?;
        let found = read_up_to(&mut file, piece.len() as u64)?;
        if *piece != *found {
            // Only the end of the file makes a read come up short.
            return Ok(piece.starts_with(&found));
        }
    }
    Ok(read_up_to(&mut file, 1)?.is_empty())
}
