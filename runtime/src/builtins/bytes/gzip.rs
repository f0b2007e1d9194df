//! The gzip format.
//!
//! Invariant: inflating stops one byte past its limit, however much more the input would give.

use std::io::{ErrorKind, Read};

use flate2::Compression;
use flate2::bufread::{GzEncoder, MultiGzDecoder};

use crate::builtins::{Args, Options};
use crate::error::{Limit, Result};

const LEAST_DEFAULT_LIMIT: u64 = 256 << 20;
const DEFAULT_GROWTH: u64 = 64;

pub(super) fn compress(content: &[u8]) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    // Between two buffers, only memory can fail.
    let written = GzEncoder::new(content, Compression::default()).read_to_end(&mut packed);
    written.map_err(|_| Limit::Memory)?;
    Ok(packed)
}

pub(super) fn inflate(args: &Args) -> Result<Vec<u8>> {
    let packed = args.bytes(0)?;
    let default = LEAST_DEFAULT_LIMIT.max(DEFAULT_GROWTH.saturating_mul(packed.len() as u64));
    let most = Options::read(args, 1, &["max_bytes"])?.count("max_bytes")?.unwrap_or(default);
    let mut content = Vec::new();
    match MultiGzDecoder::new(packed).take(most.saturating_add(1)).read_to_end(&mut content) {
        Ok(size) if size as u64 > most => {
            fail!("gunzip: the result is over {most} bytes; 'max_bytes' sets that limit")
        }
        Ok(_) => Ok(content),
        Err(fault) if fault.kind() == ErrorKind::OutOfMemory => Err(Limit::Memory.into()),
        Err(fault) => fail!("gunzip: invalid gzip data: {fault}"),
    }
}
