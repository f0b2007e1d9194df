//! Math.
//!
//! Invariant: a function that gives a float never fails on a number. Outside its domain it gives
//! NaN or an infinity.

mod integers;
mod rounding;

use std::cmp::Ordering;

use bigdecimal::RoundingMode;
use synsema_bytecode::catalog::MathBuiltin as Math;

use super::Args;
use crate::error::Result;
use crate::ops::{self, Number};
use crate::value::Value;

pub(super) fn call(id: Math, args: &mut Args) -> Result<Value> {
    let x = args.number(0)?;
    let unary = |function: fn(f64) -> f64| Ok(function(x.to_float()).into());
    let binary = |function: fn(f64, f64) -> f64| {
        Ok(function(x.to_float(), args.number(1)?.to_float()).into())
    };
    let is_float = |test: fn(f64) -> bool| matches!(x, Number::Float(float) if test(float));
    match id {
        Math::Floor => rounding::to_integer(args, f64::floor, RoundingMode::Floor),
        Math::Ceil => rounding::to_integer(args, f64::ceil, RoundingMode::Ceiling),
        Math::Trunc => rounding::to_integer(args, f64::trunc, RoundingMode::Down),
        Math::Round => rounding::to_integer(args, f64::round_ties_even, RoundingMode::HalfEven),
        Math::RoundTo => rounding::to_places(args),
        Math::Abs => match x {
            Number::Float(float) => Ok(float.abs().into()),
            _ if x.sign().is_lt() => ops::negate(args.get(0)),
            _ => Ok(args.get(0).clone()),
        },
        Math::Sign => Ok(Value::Int(x.sign() as i64)),
        Math::Clamp => clamp(args),
        Math::Pow => ops::power(args.get(0), args.get(1)),
        Math::Gcd => integers::gcd(args),
        Math::Lcm => integers::lcm(args),
        Math::Factorial => integers::factorial(args),
        Math::IsNan => Ok(x.is_nan().into()),
        Math::IsInfinite => Ok(is_float(f64::is_infinite).into()),
        Math::IsFinite => Ok((!is_float(|float| !float.is_finite())).into()),
        Math::BitAnd => Ok((args.int(0)? & args.int(1)?).into()),
        Math::BitOr => Ok((args.int(0)? | args.int(1)?).into()),
        Math::BitXor => Ok((args.int(0)? ^ args.int(1)?).into()),
        Math::BitNot => Ok((!args.int(0)?).into()),
        Math::Shl => integers::shift(args, |x, places| x << places),
        Math::Shr => integers::shift(args, |x, places| x >> places),
        Math::Sqrt => unary(f64::sqrt),
        Math::Cbrt => unary(f64::cbrt),
        Math::Hypot => binary(f64::hypot),
        Math::Exp => unary(f64::exp),
        Math::Ln => unary(f64::ln),
        Math::Log10 => unary(f64::log10),
        Math::Log2 => unary(f64::log2),
        Math::LogBase => binary(f64::log),
        Math::Sin => unary(f64::sin),
        Math::Cos => unary(f64::cos),
        Math::Tan => unary(f64::tan),
        Math::Asin => unary(f64::asin),
        Math::Acos => unary(f64::acos),
        Math::Atan => unary(f64::atan),
        Math::Atan2 => binary(f64::atan2),
        Math::Radians => unary(f64::to_radians),
        Math::Degrees => unary(f64::to_degrees),
        Math::Sinh => unary(f64::sinh),
        Math::Cosh => unary(f64::cosh),
        Math::Tanh => unary(f64::tanh),
        Math::Asinh => unary(libm::asinh),
        Math::Acosh => unary(f64::acosh),
        Math::Atanh => unary(libm::atanh),
        Math::Gamma => unary(libm::tgamma),
        Math::Lgamma => unary(libm::lgamma),
        Math::Beta => binary(beta),
        Math::Erf => unary(libm::erf),
        Math::Erfc => unary(libm::erfc),
    }
}

fn clamp(args: &Args) -> Result<Value> {
    let x = args.number(0)?;
    let position = match (x.compare(args.number(1)?)?, x.compare(args.number(2)?)?) {
        (Some(Ordering::Less), _) => 1,
        (_, Some(Ordering::Greater)) => 2,
        _ => 0,
    };
    Ok(args.get(position).clone())
}

/// Works in logarithms, since the gammas overflow long before their quotient does.
fn beta(a: f64, b: f64) -> f64 {
    let (log_a, a_sign) = libm::lgamma_r(a);
    let (log_b, b_sign) = libm::lgamma_r(b);
    let (log_both, both_sign) = libm::lgamma_r(a + b);
    f64::from(a_sign * b_sign * both_sign) * (log_a + log_b - log_both).exp()
}
