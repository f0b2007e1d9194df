//! The tasks that `sum_of` and its like give.
//!
//! Invariant: a column is looked for in the whole table and never in one group of it, where its
//! absence is only missing data.

use std::rc::Rc;

use synsema_bytecode::catalog::{Builtin, ReductionsBuiltin as Reduction, TablesBuiltin as Id};

use super::columns::{Table, cell};
use super::groups::gather;
use crate::builtins::{Args, reductions};
use crate::error::{Error, Result};
use crate::value::{Aggregate, List, Native, Text, Value};
use crate::vm::Vm;

pub(super) fn make(maker: Id, args: &Args) -> Result<Value> {
    let column = (maker != Id::Count).then(|| args.text(0).cloned()).transpose()?;
    if maker == Id::QuantileOf {
        reductions::level(args, 1)?;
    }
    let aggregate = Aggregate { maker, column, level: args.get(1).clone() };
    Ok(Value::Native(Rc::new(Native::Aggregate(aggregate))))
}

/// A call by the program, whose argument is a whole table. The last arguments go by `names`.
pub(crate) fn call_aggregate(
    aggregate: &Aggregate,
    given: &[Value],
    names: &[Text],
) -> Result<Value> {
    let ([Value::List(rows)], []) = (given, names) else {
        fail!("the task that {} gives takes one argument, a list of rows", aggregate.name())
    };
    if let Some(column) = &aggregate.column {
        Table::of(aggregate.name(), rows)?.check_columns([column])?;
    }
    compute(aggregate, rows)
}

/// Checks that the table in the first argument has the columns that these tasks are known to read.
pub(super) fn check_columns(args: &Args, tasks: &[Value]) -> Result<()> {
    let columns: Vec<_> = tasks.iter().filter_map(|it| as_aggregate(it)?.column.as_ref()).collect();
    if columns.is_empty() { Ok(()) } else { Table::from_argument(args, 0)?.check_columns(columns) }
}

/// The result of any task for one group of a table that has passed [`check_columns`].
pub(super) fn of_group(task: &Value, rows: &List, vm: &mut Vm) -> Result<Value> {
    match as_aggregate(task) {
        Some(aggregate) => compute(aggregate, rows),
        None => vm.call_back(task, [rows.clone().into()]),
    }
}

fn as_aggregate(task: &Value) -> Option<&Aggregate> {
    match task {
        Value::Native(native) if let Native::Aggregate(aggregate) = &**native => Some(aggregate),
        _ => None,
    }
}

fn compute(aggregate: &Aggregate, rows: &[Value]) -> Result<Value> {
    let Some(column) = &aggregate.column else { return Ok(rows.len().into()) };
    let table = Table::of(aggregate.name(), rows)?;
    let mut cells = table.rows.iter().map(|row| cell(row, column));
    let reduction = match aggregate.maker {
        Id::SumOf => Reduction::Sum,
        Id::MeanOf => Reduction::Mean,
        Id::MedianOf => Reduction::Median,
        Id::QuantileOf => Reduction::Quantile,
        Id::MinOf => Reduction::Min,
        Id::MaxOf => Reduction::Max,
        Id::NUniqueOf => {
            let values = cells.filter(|cell| !cell.is_nothing());
            return Ok(gather(values.map(|value| (value, ())))?.len().into());
        }
        _ => return Ok(cells.next().into()),
    };
    let cells: List = cells.collect();
    if reduction != Reduction::Sum && cells.iter().all(Value::is_nothing) {
        return Ok(Value::Nothing);
    }
    let mut given = vec![cells.into()];
    given.extend((reduction == Reduction::Quantile).then(|| aggregate.level.clone()));
    let mut args = Args::new(Builtin::Tables(aggregate.maker), &mut given, &[]);
    reductions::call(reduction, &mut args).map_err(|error| match error.catchable() {
        Some(message) => Error::new(format!("{message}, in column '{column}'")),
        None => error,
    })
}
