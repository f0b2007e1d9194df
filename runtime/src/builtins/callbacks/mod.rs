//! Builtins that call back into the program.
//!
//! Invariant: a body owns its list while it calls, so nothing that the function does can change the
//! items or their number.

mod walk;

use synsema_bytecode::catalog::CallbacksBuiltin;
pub(super) use walk::Walk;

use super::Args;
use super::collections::{Direction, sort_by_keys};
use crate::error::Result;
use crate::ops;
use crate::value::{List, Value};
use crate::vm::Vm;

const DEFAULT_PARALLEL_LIMIT: i64 = 64;

pub(super) fn call(id: CallbacksBuiltin, args: &mut Args, vm: &mut Vm) -> Result<Value> {
    use CallbacksBuiltin as Id;
    match id {
        Id::Apply => Walk::from_arguments(args, vm)?.apply(),
        Id::Transform => {
            let only = args.given(2).is_some().then(|| take_task(args, 2)).transpose()?;
            let walk = Walk::from_arguments(args, vm)?;
            match only {
                Some(only) => walk.apply_only(&only),
                None => walk.apply(),
            }
        }
        Id::Where => Walk::from_arguments(args, vm)?.filter(),
        Id::CountWhere => Walk::from_arguments(args, vm)?.count(),
        Id::Reduce => {
            let start = if args.given(2).is_some() { args.take(2) } else { Value::Int(0) };
            Walk::from_arguments(args, vm)?.reduce(start)
        }
        Id::FindFirst => Walk::from_arguments(args, vm)?.find(),
        Id::Some => Ok(Walk::from_arguments(args, vm)?.first_that_is(true)?.is_some().into()),
        Id::Every => Ok(Walk::from_arguments(args, vm)?.first_that_is(false)?.is_none().into()),
        Id::IndexOf => Ok(index_of(args, vm)?.into()),
        Id::SortBy => {
            let direction = Direction::from_argument(args, 2)?;
            let (items, keys) = Walk::from_arguments(args, vm)?.keyed()?;
            sort_by_keys(items, &keys, direction)
        }
        Id::ZipWith => zip_with(args, vm),
        Id::ParallelMap => parallel_map(args, vm),
    }
}

fn index_of(args: &mut Args, vm: &mut Vm) -> Result<Option<usize>> {
    match args.get(0) {
        Value::Text(text) => {
            let before = text.split_once(args.text(1)?.as_str()).map(|(before, _)| before);
            Ok(before.map(|before| before.chars().count()))
        }
        Value::List(_) if args.get(1).is_task() => {
            Walk::from_arguments(args, vm)?.first_that_is(true)
        }
        Value::List(list) => {
            for (position, item) in list.iter().enumerate() {
                if ops::equals(item, args.get(1))? {
                    return Ok(Some(position));
                }
            }
            Ok(None)
        }
        _ => Err(args.mismatch(0, "a list or text")),
    }
}

fn zip_with(args: &Args, vm: &mut Vm) -> Result<Value> {
    let (a, b, f) = match args.all() {
        [Value::List(a), Value::List(b), f] | [f, Value::List(a), Value::List(b)]
            if f.is_task() =>
        {
            (a, b, f)
        }
        _ => fail!("zip_with takes two lists, with a task before or after them"),
    };
    let pairs = a.iter().zip(b.iter());
    let results = pairs.map(|(a, b)| vm.call_back(f, [a.clone(), b.clone()]));
    results.collect::<Result<List>>().map(Value::List)
}

fn parallel_map(args: &mut Args, vm: &mut Vm) -> Result<Value> {
    let f = take_task(args, 0)?;
    let list = args.take_list(1)?;
    let limit = match args.given(2) {
        Some(limit) => ops::index(limit).map_err(|_| args.mismatch(2, "an integer"))?,
        None => DEFAULT_PARALLEL_LIMIT,
    };
    // A limit below 1 runs the items one at a time.
    vm.parallel_map(&f, list.into_vec(), usize::try_from(limit).unwrap_or(1))
}

fn take_task(args: &mut Args, position: usize) -> Result<Value> {
    if !args.get(position).is_task() {
        return Err(args.mismatch(position, "a task"));
    }
    Ok(args.take(position))
}
