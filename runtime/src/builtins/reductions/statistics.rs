//! Means, quantiles and spreads of a sample that is not empty.
//!
//! Invariant: with a decimal in the sample no step goes through a float, and only the last rounds.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, RoundingMode};
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};

use super::sample::Sample;
use crate::builtins::Args;
use crate::error::Result;
use crate::ops::{self, Number, decimal};
use crate::value::Value;

/// The places to which a root that does not end is taken before it is rounded.
const ROOT_PLACES: i64 = 60;

pub(super) fn mean(sample: &Sample) -> Result<Value> {
    match sample.sum()? {
        Value::Decimal(total) => {
            Ok(decimal::divide_by_count(&total, &sample.count().into()).into())
        }
        total => ops::divide(&total, &sample.count().into()),
    }
}

pub(super) fn median(sample: &Sample) -> Result<Value> {
    if sample.has_decimal() {
        return decimal_quantile(sample, &BigDecimal::new(5.into(), 1));
    }
    Ok(float_quantile(sample, 0.5, |low, high, _| low.midpoint(high)).into())
}

/// The second argument, which is a quantile's level from 0 to `whole`.
pub(crate) fn level<'a>(args: &'a Args, whole: u8) -> Result<Number<'a>> {
    let level = args.number(1)?;
    let fits = level.compare(Number::Int(whole.into()))?.is_some_and(Ordering::is_le);
    if !fits || level.sign().is_lt() {
        return Err(args.invalid(1, &format!("must be between 0 and {whole}")));
    }
    Ok(level)
}

pub(super) fn quantile(args: &Args, sample: &Sample, whole: u8) -> Result<Value> {
    let level = level(args, whole)?;
    if sample.has_decimal() {
        // A float level stands for the digits that it was written with: 0.1 is one tenth.
        let written = ops::parse_decimal(&ops::display(args.get(1))).unwrap_or_default();
        return decimal_quantile(sample, &decimal::divide_by_count(&written, &whole.into()));
    }
    let interpolate = |low, high, fraction| low + (high - low) * fraction;
    Ok(float_quantile(sample, level.to_float() / f64::from(whole), interpolate).into())
}

fn float_quantile(sample: &Sample, level: f64, between: fn(f64, f64, f64) -> f64) -> f64 {
    let mut values: Vec<f64> = sample.floats().collect();
    if values.iter().any(|value| value.is_nan()) {
        return f64::NAN;
    }
    let rank = level * (values.len() - 1) as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    match above.iter().copied().reduce(f64::min) {
        Some(high) if rank.fract() > 0.0 && high > low => between(low, high, rank.fract()),
        _ => low,
    }
}

fn decimal_quantile(sample: &Sample, level: &BigDecimal) -> Result<Value> {
    let mut values = sample.decimals()?;
    let rank = level * BigInt::from(values.len() - 1);
    let position = decimal::to_integer(&rank, RoundingMode::Floor);
    let (_, low, above) = values.select_nth_unstable(position.to_usize().unwrap_or(0));
    let low = low.as_ref();
    let fraction = (rank - position).normalized();
    Ok(match above.iter().min() {
        Some(high) if !fraction.is_zero() => {
            low + decimal::multiply(&(high.as_ref() - low), &fraction)?
        }
        _ => low.clone(),
    }
    .into())
}

pub(super) fn variance(sample: &Sample, ddof: u64) -> Result<Value> {
    Ok(match Variance::of(sample, ddof)? {
        Variance::Float(variance) => variance.into(),
        Variance::Exact { spread, divisor } => decimal::divide_by_count(&spread, &divisor).into(),
    })
}

pub(super) fn deviation(sample: &Sample, ddof: u64) -> Result<Value> {
    let (spread, divisor) = match Variance::of(sample, ddof)? {
        Variance::Float(variance) => return Ok(variance.sqrt().into()),
        Variance::Exact { spread, divisor } => (spread, divisor),
    };
    // √(s / d) is √(s × d) / d, which needs the root of an integer alone.
    let square = &spread * &divisor;
    let root_at = |scale| {
        BigDecimal::new(square.with_scale(2 * scale).into_bigint_and_scale().0.sqrt(), scale)
    };
    let scale = (square.fractional_digit_count() + 1) / 2;
    Ok(match root_at(scale) {
        root if root.square() == square => decimal::divide_by_count(&root, &divisor),
        _ => decimal::divide(&root_at(scale + ROOT_PLACES), &divisor.into()),
    }
    .into())
}

enum Variance {
    Float(f64),
    /// The quotient, not yet divided.
    Exact {
        spread: BigDecimal,
        divisor: BigInt,
    },
}

impl Variance {
    fn of(sample: &Sample, ddof: u64) -> Result<Self> {
        let count = sample.count() as u64;
        let freedom @ 1.. = count.saturating_sub(ddof) else { return Ok(Self::Float(f64::NAN)) };
        if !sample.has_decimal() {
            let mean = sample.floats().sum::<f64>() / count as f64;
            let squares: f64 = sample.floats().map(|value| (value - mean).powi(2)).sum();
            return Ok(Self::Float(squares / freedom as f64));
        }
        // n × Σ(x − mean)² is n × Σx² − (Σx)², which needs no division.
        let mut total = BigDecimal::zero();
        let mut squares = BigDecimal::zero();
        for value in sample.decimals()? {
            squares += decimal::multiply(&value, &value)?;
            total += value.as_ref();
        }
        let spread = squares * BigInt::from(count) - decimal::multiply(&total, &total)?;
        Ok(Self::Exact { spread, divisor: BigInt::from(count) * freedom })
    }
}
