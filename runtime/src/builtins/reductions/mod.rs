//! Reductions of a list to one number, and their running forms.
//!
//! Invariant: every item is checked before any is used, so the error for a bad list does not depend
//! on the order of its items.

mod histogram;
mod sample;
mod statistics;

use std::cmp::{Ordering, Reverse};

use synsema_bytecode::catalog::ReductionsBuiltin as Reduction;

use self::sample::Sample;
pub(super) use self::statistics::level;
use super::Args;
use super::collections::Groups;
use crate::error::Result;
use crate::ops::{self, Number};
use crate::value::Value;

pub(super) fn call(id: Reduction, args: &mut Args) -> Result<Value> {
    if args.named("axis").is_some() {
        fail!("{}: axis applies to arrays, and this runtime has only lists", args.name());
    }
    let sample = || Sample::of(args, args.list(0)?);
    match id {
        Reduction::Sum => sample()?.sum(),
        Reduction::Product => {
            sample()?.values().try_fold(Value::Int(1), |total, item| ops::multiply(&total, item))
        }
        Reduction::Min => extreme(args, Ordering::Less),
        Reduction::Max => extreme(args, Ordering::Greater),
        Reduction::Mean => statistics::mean(&sample()?.filled(args)?),
        Reduction::Median => statistics::median(&sample()?.filled(args)?),
        Reduction::Quantile => statistics::quantile(args, &sample()?.filled(args)?, 1),
        Reduction::Percentile => statistics::quantile(args, &sample()?.filled(args)?, 100),
        Reduction::Var => statistics::variance(&sample()?.filled(args)?, ddof(args)?),
        Reduction::Std => statistics::deviation(&sample()?.filled(args)?, ddof(args)?),
        Reduction::Mode => mode(args),
        Reduction::Argmin => position_of_extreme(args, Ordering::Less),
        Reduction::Argmax => position_of_extreme(args, Ordering::Greater),
        Reduction::Cumsum => running_totals(sample()?.items()),
        Reduction::Diff => differences(sample()?.items()),
        Reduction::Histogram => histogram::histogram(args),
    }
}

fn ddof(args: &Args) -> Result<u64> {
    match args.named("ddof") {
        None => Ok(1),
        Some(Value::Int(ddof @ 0..)) => Ok(ddof.unsigned_abs()),
        Some(_) => fail!("{}: 'ddof' must be an integer that is not negative", args.name()),
    }
}

fn extreme(args: &Args, wanted: Ordering) -> Result<Value> {
    let items = match args.all() {
        [Value::List(list)] => list,
        several => several,
    };
    let are_all = |kind: fn(&Value) -> bool| items.iter().all(|it| kind(it) || it.is_nothing());
    if !are_all(|it| matches!(it, Value::Text(_))) && !are_all(|it| matches!(it, Value::Time(_))) {
        Sample::of(args, items)?;
    }
    Ok(first_extreme(args, items, wanted)?.1.clone())
}

fn position_of_extreme(args: &Args, wanted: Ordering) -> Result<Value> {
    let items = Sample::of(args, args.list(0)?)?.items();
    Ok(first_extreme(args, items, wanted)?.0.into())
}

/// The first NaN, or else the first item that no other beats, with its position.
fn first_extreme<'a>(
    args: &Args,
    items: &'a [Value],
    wanted: Ordering,
) -> Result<(usize, &'a Value)> {
    let mut best = None;
    for (position, item) in items.iter().enumerate().filter(|(_, item)| !item.is_nothing()) {
        if Number::of(item).is_some_and(Number::is_nan) {
            return Ok((position, item));
        }
        match best {
            Some((_, leader)) if ops::compare(item, leader)? != Some(wanted) => {}
            _ => best = Some((position, item)),
        }
    }
    best.ok_or_else(|| sample::no_values(args, items))
}

fn running_totals(items: &[Value]) -> Result<Value> {
    let mut total = Value::Int(0);
    let totals = items.iter().map(|item| {
        if item.is_nothing() {
            return Ok(Value::Nothing);
        }
        ops::add_assign(&mut total, item)?;
        Ok(total.clone())
    });
    totals.collect::<Result<Vec<_>>>().map(Value::from)
}

fn differences(items: &[Value]) -> Result<Value> {
    let differences = items.array_windows().map(|[before, item]| {
        let is_missing = before.is_nothing() || item.is_nothing();
        if is_missing { Ok(Value::Nothing) } else { ops::subtract(item, before) }
    });
    differences.collect::<Result<Vec<_>>>().map(Value::from)
}

fn mode(args: &Args) -> Result<Value> {
    let items = args.list(0)?;
    let mut groups = Groups::default();
    let mut tallies: Vec<(&Value, usize)> = Vec::new();
    for item in items.iter().filter(|item| !item.is_nothing()) {
        match tallies.get_mut(groups.number_of(item)?) {
            Some((_, count)) => *count += 1,
            None => tallies.push((item, 1)),
        }
    }
    let most = tallies.into_iter().min_by_key(|&(_, count)| Reverse(count));
    most.map(|(item, _)| item.clone()).ok_or_else(|| sample::no_values(args, items))
}
