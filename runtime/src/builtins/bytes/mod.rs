//! Bytes: as text, as numbers, and compressed.

mod encodings;
mod gzip;

use num_bigint::{BigInt, Sign};
use synsema_bytecode::catalog::BytesBuiltin;

pub(super) use encodings::without_padding;

use super::{Args, room};
use crate::error::Result;
use crate::ops::{self, Number};
use crate::value::Value;

pub(super) fn call(id: BytesBuiltin, args: &Args) -> Result<Value> {
    Ok(match id {
        BytesBuiltin::Bytes => encodings::bytes(args)?,
        BytesBuiltin::Decode => encodings::decode(args)?,
        BytesBuiltin::ToList => {
            Value::List(args.bytes(0)?.iter().map(|&byte| Value::Int(byte.into())).collect())
        }
        BytesBuiltin::BytesToInt => to_integer(args.bytes(0)?)?.into(),
        BytesBuiltin::IntToBytes => {
            let mut bytes = lowest_byte_first(args)?;
            bytes.reverse();
            bytes.into()
        }
        BytesBuiltin::IntToBytesLe => lowest_byte_first(args)?.into(),
        BytesBuiltin::XorBytes => exclusive_or(args.bytes(0)?, args.bytes(1)?)?.into(),
        BytesBuiltin::Gzip => gzip::compress(args.content(0)?)?.into(),
        BytesBuiltin::Gunzip => gzip::inflate(args)?.into(),
    })
}

fn to_integer(bytes: &[u8]) -> Result<BigInt> {
    let number = BigInt::from_bytes_be(Sign::Plus, bytes);
    ops::integer::check_size(number.bits() as f64)?;
    Ok(number)
}

fn lowest_byte_first(args: &Args) -> Result<Vec<u8>> {
    let number = Number::of(args.get(0)).and_then(Number::as_integer);
    let digits = match number.ok_or_else(|| args.mismatch(0, "an integer"))?.to_bytes_le() {
        (Sign::Minus, _) => return Err(args.invalid(0, "must not be negative")),
        (Sign::NoSign, _) => Vec::new(),
        (Sign::Plus, digits) => digits,
    };
    if args.get(1).is_nothing() {
        return Ok(digits);
    }
    let size = args.natural(1)?;
    if digits.len() > size {
        return Err(args.invalid(0, &format!("does not fit in a size of {size}")));
    }
    let mut padded = room::for_items(size)?;
    padded.extend(digits);
    padded.resize(size, 0);
    Ok(padded)
}

fn exclusive_or(left: &[u8], right: &[u8]) -> Result<Vec<u8>> {
    if left.len() != right.len() {
        fail!("xor_bytes: the lengths differ: {} and {}", left.len(), right.len());
    }
    Ok(left.iter().zip(right).map(|(left, right)| left ^ right).collect())
}
