//! The operations that can make an integer far larger than their operands.
//!
//! Invariant: each works out the size of its result first.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::error::{Limit, Result};

/// The most bits in a product or a power: about twenty million digits.
pub(crate) const MAX_BITS: u64 = 1 << 26;

/// Refuses a result that would take this many bits.
pub(crate) fn check_size(bits: f64) -> Result<()> {
    if bits > MAX_BITS as f64 { Err(Limit::NumberSize.into()) } else { Ok(()) }
}

pub(crate) fn multiply(left: &BigInt, right: &BigInt) -> Result<BigInt> {
    check_size((left.bits() + right.bits()) as f64)?;
    Ok(left * right)
}

/// `base` to the magnitude of `exponent`.
pub(super) fn power(base: &BigInt, exponent: &BigInt) -> Result<BigInt> {
    if exponent.is_zero() {
        return Ok(BigInt::one());
    }
    // The powers of -1, 0 and 1 never grow, so any exponent will do.
    if base.bits() <= 1 {
        return Ok(if exponent.is_odd() { base.clone() } else { base.abs() });
    }
    let exponent = exponent.magnitude().to_u32().ok_or(Limit::NumberSize)?;
    let bits = base.magnitude().to_u64().map_or(base.bits() as f64, |small| (small as f64).log2());
    check_size(bits * f64::from(exponent))?;
    Ok(base.pow(exponent))
}
