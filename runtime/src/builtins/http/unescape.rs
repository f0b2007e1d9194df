//! Undoing one layer of escapes, while remembering where each byte came from.
//!
//! Invariant: whatever is not a well-formed escape stays as it is, so any bytes can be unescaped.

use crate::builtins::json::escapes::read_escape;

#[derive(Clone, Copy)]
pub(super) enum Escaping {
    Json,
    Url,
}

pub(super) struct Unescaped {
    pub(super) bytes: Vec<u8>,
    /// Where each escape ends, in order.
    escape_ends: Vec<Offsets>,
}

struct Offsets {
    unescaped: usize,
    original: usize,
}

impl Escaping {
    /// Gives `None` if there is no escape of this kind.
    pub(super) fn undo(self, original: &[u8]) -> Option<Unescaped> {
        let introducer = match self {
            Self::Json => b'\\',
            Self::Url => b'%',
        };
        let mut bytes = Vec::new();
        let mut escape_ends = Vec::new();
        let mut copied = 0;
        let mut buffer = [0; 4];
        for start in memchr::memchr_iter(introducer, original) {
            // The second backslash of `\\` starts nothing.
            let Some(plain) = original.get(copied..start) else { continue };
            let rest = original.get(start..).unwrap_or_default();
            let Some((meaning, length)) = self.read(rest, &mut buffer) else { continue };
            bytes.extend_from_slice(plain);
            bytes.extend_from_slice(meaning);
            copied = start + length;
            escape_ends.push(Offsets { unescaped: bytes.len(), original: copied });
        }
        if escape_ends.is_empty() {
            return None;
        }
        bytes.extend_from_slice(original.get(copied..).unwrap_or_default());
        Some(Unescaped { bytes, escape_ends })
    }

    /// The bytes that the escape at the start of `rest` stands for, and the escape's length.
    fn read<'b>(self, rest: &[u8], buffer: &'b mut [u8; 4]) -> Option<(&'b [u8], usize)> {
        match self {
            Self::Json => {
                let (character, length) = read_escape(rest)?;
                Some((character.encode_utf8(buffer).as_bytes(), length))
            }
            Self::Url => {
                let byte = buffer.get_mut(..1)?;
                data_encoding::HEXLOWER_PERMISSIVE.decode_mut(rest.get(1..3)?, byte).ok()?;
                Some((byte, 3))
            }
        }
    }
}

impl Unescaped {
    /// The offset in the original that an offset between two characters corresponds to.
    pub(super) fn original_offset(&self, offset: usize) -> usize {
        let escapes_before = self.escape_ends.partition_point(|end| end.unescaped <= offset);
        match escapes_before.checked_sub(1).and_then(|last| self.escape_ends.get(last)) {
            Some(end) => end.original + (offset - end.unescaped),
            None => offset,
        }
    }
}
