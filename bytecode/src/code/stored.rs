//! The `.synb` format: a mark, a version, and the [`Unit`] as MessagePack.
//!
//! Invariant: instructions, builtins and capabilities are stored by name, so adding one leaves every
//! stored file readable. Renaming one, or changing the fields of a stored type, takes a new version.

use serde::Deserialize;

use super::{Program, Unit, VerifyError};

/// No source that loads holds a NUL, so bytecode cannot pass for source.
const MARK: &[u8] = b"\0synb";

/// A unit nests less deeply than this, and the reader recurses into whatever it skips.
const MAX_NESTING: usize = 32;

/// Why bytes are not a program, or a program cannot be stored.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// They do not start as bytecode does.
    #[error("it is not Synsema bytecode")]
    NotBytecode,
    /// They are in another version of the format.
    #[error(
        "it is bytecode of format version {0}, and this toolchain reads version {ours}; \
         compile its source again",
        ours = Program::FORMAT_VERSION
    )]
    Version(u32),
    /// There are too many of them.
    #[error("the bytecode is larger than {} MiB", Program::MAX_BYTES >> 20)]
    TooLarge,
    /// They do not decode.
    #[error("the bytecode is damaged, or needs a newer toolchain: {0}")]
    Encoding(String),
    /// They decode to code that is not safe to run.
    #[error(transparent)]
    Unsafe(#[from] VerifyError),
}

impl Program {
    /// The version of the format that is written and read.
    pub const FORMAT_VERSION: u32 = 1;

    /// The size of the largest stored program. A reader need take only one byte more.
    pub const MAX_BYTES: usize = 256 << 20;

    /// The content of a `.synb` file. Equal programs give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FormatError> {
        let mut bytes = [MARK, &Self::FORMAT_VERSION.to_le_bytes()].concat();
        rmp_serde::encode::write(&mut bytes, &**self).map_err(encoding)?;
        if bytes.len() > Self::MAX_BYTES { Err(FormatError::TooLarge) } else { Ok(bytes) }
    }

    /// Reads and verifies the content of a `.synb` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let after_mark = bytes.strip_prefix(MARK).and_then(<[u8]>::split_first_chunk);
        let (&version, mut rest) = after_mark.ok_or(FormatError::NotBytecode)?;
        match u32::from_le_bytes(version) {
            Self::FORMAT_VERSION => {}
            other => return Err(FormatError::Version(other)),
        }
        if bytes.len() > Self::MAX_BYTES {
            return Err(FormatError::TooLarge);
        }
        let mut reader = rmp_serde::Deserializer::new(&mut rest);
        reader.set_max_depth(MAX_NESTING);
        let unit = Unit::deserialize(&mut reader).map_err(encoding)?;
        if !rest.is_empty() {
            return Err(encoding("bytes follow the end of the program"));
        }
        Ok(Self::verify(unit)?)
    }
}

fn encoding(cause: impl ToString) -> FormatError {
    // After an unknown instruction, serde goes on to list all the known ones.
    let cause = cause.to_string();
    let cause = cause.split_once(", expected one of").map_or(&*cause, |(start, _)| start);
    FormatError::Encoding(cause.to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use crate::code::Instruction;

    /// A new instruction adds a line to the list. To change or drop one takes a new format version.
    #[test]
    fn instructions_keep_the_names_and_operands_that_stored_files_hold() {
        let stored: BTreeSet<_> = include_str!("stored_instructions.txt").lines().collect();
        let current: BTreeSet<_> = Instruction::LAYOUTS.iter().copied().collect();
        let differences: Vec<_> = stored.symmetric_difference(&current).collect();
        assert!(differences.is_empty(), "{differences:?}");
    }
}
