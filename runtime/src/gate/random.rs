//! Randomness.
//!
//! Invariant: every bit comes from the system's secure source, so no result predicts another. Up to
//! the first step of a preview or a commit, it comes by way of a seed and a stream cipher.

use std::io;
use std::ops::RangeInclusive;

use synsema_bytecode::capability::{Capability, Use};

use super::Gate;
use crate::error::{Error, Result};

const RANDOM: Use = Use::unscoped(Capability::Random);

impl Gate {
    /// A float from 0, below 1.
    pub(crate) fn random(&mut self) -> Result<f64> {
        const BITS: u32 = f64::MANTISSA_DIGITS;
        self.permit("random", &RANDOM)?;
        // Only as many bits as a float holds exactly, so that nothing rounds up to 1.
        let numerator = self.random_word()? >> (u64::BITS - BITS);
        Ok(numerator as f64 / (1_u64 << BITS) as f64)
    }

    /// An integer in a range that is not empty, each as likely as any other.
    pub(crate) fn random_int(&mut self, range: RangeInclusive<i64>) -> Result<i64> {
        self.permit("random_int", &RANDOM)?;
        let span = range.end().abs_diff(*range.start());
        // The fewest low bits that can hold the span.
        let mask = u64::MAX.unbounded_shr(span.leading_zeros());
        // A remainder would favour the low end. More than half of these draws fit.
        loop {
            let offset = self.random_word()? & mask;
            if offset <= span {
                return Ok(range.start().wrapping_add_unsigned(offset));
            }
        }
    }

    pub(crate) fn random_bytes(&self, builtin: &str, count: usize) -> Result<Vec<u8>> {
        self.permit(builtin, &RANDOM)?;
        let mut bytes = vec![0; count];
        match self.replay.borrow_mut().as_mut() {
            Some(replay) => replay.fill(&mut bytes),
            None => fill(&mut bytes)?,
        }
        Ok(bytes)
    }

    fn random_word(&mut self) -> Result<u64> {
        // Seeded words stay out of the pool, where some would be left over after the first step.
        let Some(replay) = self.replay.get_mut() else { return self.random.word() };
        let mut word = [0; 8];
        replay.fill(&mut word);
        Ok(u64::from_le_bytes(word))
    }
}

/// Random words fetched ahead, so that a loop of draws is not a loop of system calls.
#[derive(Default)]
pub(super) struct Pool(Vec<[u8; 8]>);

impl Pool {
    const WORDS: usize = 32;

    fn word(&mut self) -> Result<u64> {
        loop {
            if let Some(word) = self.0.pop() {
                return Ok(u64::from_ne_bytes(word));
            }
            let mut words = [[0; 8]; Self::WORDS];
            fill(words.as_flattened_mut())?;
            self.0.extend(words);
        }
    }
}

fn fill(bytes: &mut [u8]) -> Result<()> {
    system_bytes(bytes).map_err(|fault| Error::new(format!("no source of randomness: {fault}")))
}

/// In a static binary the `getrandom` crate opens `/dev/urandom`, which confinement forbids.
#[cfg(target_os = "linux")]
pub(super) fn system_bytes(mut bytes: &mut [u8]) -> io::Result<()> {
    use rustix::rand::{GetRandomFlags, getrandom};
    while !bytes.is_empty() {
        let count = rustix::io::retry_on_intr(|| getrandom(&mut *bytes, GetRandomFlags::empty()))?;
        bytes = bytes.get_mut(count..).unwrap_or_default();
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn system_bytes(bytes: &mut [u8]) -> io::Result<()> {
    getrandom::fill(bytes).map_err(|fault| io::Error::other(fault.to_string()))
}
