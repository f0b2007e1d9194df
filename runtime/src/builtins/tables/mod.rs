//! Tables: lists of maps, in which an absent cell reads as `nothing`.
//!
//! Invariant: rows are matched by hashing their keys and never by comparing them in pairs, so every
//! builtin here takes time linear in what it reads and writes.

mod aggregates;
mod columns;
mod groups;
mod join;
mod missing;
mod pivot;

use synsema_bytecode::catalog::TablesBuiltin;

pub(crate) use aggregates::call_aggregate;
pub(super) use columns::check_spelling;
pub(super) use join::join;

use super::Args;
use crate::error::Result;
use crate::value::Value;
use crate::vm::Vm;

pub(super) fn call(id: TablesBuiltin, args: &mut Args, vm: &mut Vm) -> Result<Value> {
    use TablesBuiltin as Id;
    match id {
        Id::GroupBy => groups::group_by(args, vm),
        Id::CountBy => groups::count_by(args, vm),
        Id::Summarize => groups::summarize(args, vm),
        Id::Pivot => pivot::pivot(args, vm),
        Id::Count if args.given(0).is_some() => {
            Ok(args.list(0)?.iter().filter(|item| !item.is_nothing()).count().into())
        }
        Id::Count
        | Id::SumOf
        | Id::MeanOf
        | Id::MedianOf
        | Id::QuantileOf
        | Id::MinOf
        | Id::MaxOf
        | Id::FirstOf
        | Id::NUniqueOf => aggregates::make(id, args),
        Id::CountMissing => Ok(args.list(0)?.iter().filter(|it| it.is_nothing()).count().into()),
        Id::IsMissing => Ok(args.get(0).is_nothing().into()),
        Id::FillMissing => missing::fill(args),
        Id::DropMissing => missing::drop(args),
        Id::FillNan => missing::fill_nan(args),
    }
}
