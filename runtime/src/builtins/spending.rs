//! Spending: arguments in, one call of the gate.

use bigdecimal::BigDecimal;
use synsema_bytecode::catalog::SpendingBuiltin;

use super::Args;
use crate::error::Result;
use crate::gate::Gate;
use crate::ops::{self, Number};
use crate::value::Value;

const MAX_PLACES: i64 = 28;

pub(super) fn call(id: SpendingBuiltin, args: &Args, gate: &Gate) -> Result<Value> {
    Ok(Value::from(match id {
        SpendingBuiltin::Spend => gate.spend(&amount(args)?, words(args, 1)?, words(args, 2)?)?,
        SpendingBuiltin::SpendTotal => gate.total_spent(words(args, 0)?),
    }))
}

/// A float counts as it is printed, so that 0.1 and 0.2 make 0.3.
fn amount(args: &Args) -> Result<BigDecimal> {
    let positive = Number::of(args.get(0)).filter(|number| number.sign().is_gt());
    let amount = positive.and_then(|_| ops::parse_decimal(&ops::display(args.get(0))));
    match amount {
        None => Err(args.invalid(0, "must be a positive number")),
        Some(amount) if amount.fractional_digit_count() > MAX_PLACES => {
            Err(args
                .invalid(0, &format!("must be a positive number of at most {MAX_PLACES} places")))
        }
        Some(amount) => Ok(amount),
    }
}

fn words<'a>(args: &'a Args, position: usize) -> Result<&'a str> {
    match args.text(position)?.as_str() {
        "" => Err(args.invalid(position, "must not be empty")),
        words => Ok(words),
    }
}
