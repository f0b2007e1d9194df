//! The bodies of the builtins, one module for each area of the catalog.
//!
//! Invariant: a body gets only what its area needs. A pure one sees its arguments alone, so it
//! cannot reach the gate or call back into the program.

mod args;
mod bytes;
mod callbacks;
mod calls;
pub(crate) mod collections;
mod commands;
mod convert;
mod csv;
mod documents;
mod files;
mod hashes;
mod http;
mod json;
mod math;
mod options;
mod reductions;
mod regex;
mod room;
mod secrets;
mod signatures;
mod spending;
mod sql;
mod system;
mod tables;
mod testing;
mod text;
mod time;
mod tokens;

use synsema_bytecode::catalog::Builtin;

pub(crate) use args::Args;
pub(crate) use calls::call_with_names;
pub(crate) use json::{Decoder, encode, encode_result};
use options::Options;
pub(crate) use tables::call_aggregate;

use crate::error::Result;
use crate::value::Value;
use crate::vm::Vm;

/// Runs a builtin. The arguments are the callee's to consume.
#[inline]
pub(crate) fn call(builtin: Builtin, vm: &mut Vm, args: &mut Args) -> Result<Value> {
    match builtin {
        Builtin::Json(id) => json::call(id, args),
        Builtin::Csv(id) => csv::call(id, args),
        Builtin::Tables(id) => tables::call(id, args, vm),
        Builtin::Collections(id) => collections::call(id, args),
        Builtin::Callbacks(id) => callbacks::call(id, args, vm),
        Builtin::Text(id) => text::call(id, args),
        Builtin::Regex(id) => regex::call(id, args),
        Builtin::System(id) => system::call(id, args, vm),
        Builtin::Bytes(id) => bytes::call(id, args),
        Builtin::Hashes(id) => hashes::call(id, args),
        Builtin::Tokens(id) => tokens::call(id, args, vm.gate),
        Builtin::Signatures(id) => signatures::call(id, args),
        Builtin::Documents(id) => documents::call(id, args),
        Builtin::Spending(id) => spending::call(id, before_step(args, vm)?, vm.gate),
        Builtin::Http(id) => http::call(id, args, vm),
        Builtin::Commands(id) => commands::call(id, before_step(args, vm)?, vm),
        Builtin::Secrets(id) => secrets::call(id, args, vm.gate),
        // An item that gave way inside a transaction would keep the others waiting on its locks.
        Builtin::Sql(id) => vm.exclusively(|vm| sql::call(id, before_step(args, vm)?, vm)),
        Builtin::Files(id) => files::call(id, args, vm),
        Builtin::Convert(id) => convert::call(id, args),
        Builtin::Math(id) => math::call(id, args),
        Builtin::Reductions(id) => reductions::call(id, args),
        Builtin::Time(id) => time::call(id, args),
        Builtin::Calls(id) => calls::call(id, args, vm),
        Builtin::Testing(id) => testing::call(id, args, vm.gate),
    }
}

/// As [`call`], for the busiest areas. They need no machine, so their arguments can stay in its
/// registers. `None` is a builtin of another area, which has not run.
#[inline(always)]
pub(crate) fn call_in_place(builtin: Builtin, given: &mut [Value]) -> Option<Result<Value>> {
    let args = &mut Args::new(builtin, given, &[]);
    Some(match builtin {
        Builtin::Collections(id) => collections::call(id, args),
        Builtin::Text(id) => text::call(id, args),
        Builtin::Convert(id) => convert::call(id, args),
        Builtin::Math(id) => math::call(id, args),
        Builtin::Reductions(id) => reductions::call(id, args),
        _ => return None,
    })
}

/// For the builtins that can take an irreversible step. An item of `parallel_map` takes one only in
/// its turn, and a preview shows it as it was called.
fn before_step<'a, 'b>(args: &'a Args<'b>, vm: &mut Vm) -> Result<&'a Args<'b>> {
    vm.wait_to_take_step()?;
    vm.gate.set_outline(|| args.outline());
    Ok(args)
}
