//! The CSV builtins.
//!
//! Invariant: no cell's type is guessed. A cell is text unless an option says otherwise, and a file
//! that does not make a table is an error that names the line.

mod cells;
mod encode;
mod layout;
mod options;
mod parse;
mod records;
#[cfg(test)]
mod tests;

use synsema_bytecode::catalog::CsvBuiltin;

use super::Args;
use crate::error::Result;
use crate::value::Value;

pub(super) fn call(id: CsvBuiltin, args: &Args) -> Result<Value> {
    match id {
        CsvBuiltin::CsvParse => parse::parse(args),
        CsvBuiltin::CsvEncode => encode::encode(args),
    }
}
