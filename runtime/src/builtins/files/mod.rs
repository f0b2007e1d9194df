//! The file builtins.
//!
//! Invariant: this module turns values into requests and answers into values. The gate alone judges
//! a path and touches the disk.

mod grep;

use std::borrow::Cow;
use std::ops::ControlFlow;

use synsema_bytecode::catalog::FilesBuiltin;

use super::options::count;
use super::text::pieces;
use super::{Args, Options};
use crate::error::Result;
use crate::gate::files::{Files, Info};
use crate::ops;
use crate::value::{Map, Value};
use crate::vm::Vm;

pub(super) fn call(id: FilesBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    // A read waits too if an earlier item could change what it finds, or an update might be lost.
    if vm.is_ahead_of_turn() && (is_change(id) || vm.gate.may_read_own_changes()) {
        vm.wait_for_turn()?;
    }
    let files = &Files::new(vm.gate, args.name())?;
    let path = || args.text(0);
    let done = |()| Value::True;
    match id {
        FilesBuiltin::ReadFile if args.get(1).is_nothing() && args.get(2).is_nothing() => {
            files.open(path()?)?.text().map(Value::from)
        }
        FilesBuiltin::ReadFile => read_lines(args, files),
        FilesBuiltin::ReadFileBytes => read_bytes(args, files),
        FilesBuiltin::WriteFile => files.write(path()?, &content(args)?).map(done),
        FilesBuiltin::AppendFile => files.append(path()?, &content(args)?).map(done),
        FilesBuiltin::EditFile => edit(args, files),
        FilesBuiltin::ListDir => {
            Ok(files.list(path()?)?.into_iter().map(entry).collect::<Vec<_>>().into())
        }
        FilesBuiltin::FileInfo => files.info(path()?).map(description),
        FilesBuiltin::FileExists => Ok(files.info(path()?)?.is_some().into()),
        FilesBuiltin::Grep => grep::grep(args, files),
        FilesBuiltin::MakeDir => files.make_folder(path()?).map(done),
        FilesBuiltin::DeleteFile => files.delete_file(path()?).map(done),
        FilesBuiltin::DeleteDir => {
            let recursive = Options::read(args, 1, &["recursive"])?.flag("recursive")?;
            files.delete_folder(path()?, recursive).map(done)
        }
        FilesBuiltin::Cwd => files.working_directory().map(Value::from),
    }
}

fn is_change(id: FilesBuiltin) -> bool {
    use FilesBuiltin::*;
    match id {
        WriteFile | AppendFile | EditFile | MakeDir | DeleteFile | DeleteDir => true,
        ReadFile | ReadFileBytes | ListDir | FileInfo | FileExists | Grep | Cwd => false,
    }
}

fn read_lines(args: &Args, files: &Files) -> Result<Value> {
    let first = count(args, "offset", args.get(1), 1)?.unwrap_or(1);
    let limit = count(args, "limit", args.get(2), 0)?.unwrap_or(u64::MAX);
    let end = first.saturating_add(limit);
    let mut text = String::new();
    let mut fault = None;
    let file = files.open(args.text(0)?)?;
    file.lines(|number, line| {
        if number >= end {
            return ControlFlow::Break(());
        }
        if number < first {
            return ControlFlow::Continue(());
        }
        match line {
            Ok(line) => text.push_str(line),
            Err(undecodable) => {
                fault = Some(file.not_text(&format!("line {number}"), undecodable));
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    match fault {
        Some(fault) => Err(fault),
        None => Ok(text.into()),
    }
}

fn read_bytes(args: &Args, files: &Files) -> Result<Value> {
    let range = Options::read(args, 1, &["offset", "length"])?;
    let bytes = match (range.count("offset")?, range.count("length")?) {
        (Some(offset), Some(length)) => files.open(args.text(0)?)?.range(offset, length),
        _ if args.get(1).is_nothing() => files.open(args.text(0)?)?.bytes(),
        _ => Err(args.invalid(1, "needs both 'offset' and 'length'")),
    };
    bytes.map(Value::from)
}

fn content<'a>(args: &'a Args) -> Result<Cow<'a, [u8]>> {
    match args.get(1) {
        Value::Text(text) => Ok(text.as_bytes().into()),
        Value::Bytes(bytes) => Ok(bytes.as_slice().into()),
        shown @ (Value::Int(_)
        | Value::Big(_)
        | Value::Float(_)
        | Value::Decimal(_)
        | Value::Secret(_)) => Ok(ops::display(shown).as_bytes().to_vec().into()),
        _ => Err(args.mismatch(1, "text, bytes or a number")),
    }
}

fn edit(args: &Args, files: &Files) -> Result<Value> {
    let old = args.text(1)?.as_str();
    let new = args.text(2)?.as_str();
    let replace_all = args.get(3).as_bool() == Some(true);
    if old.is_empty() {
        fail!("edit_file: empty pattern");
    }
    let mut replaced = 0;
    files.edit(args.text(0)?, |text| {
        replaced = text.matches(old).count();
        match replaced {
            0 => fail!("edit_file: pattern not found"),
            2.. if !replace_all => fail!(
                "edit_file: ambiguous: the pattern occurs {replaced} times; \
                 give more of the text, or `true` to replace them all"
            ),
            _ => pieces::replace(&text, old, new),
        }
    })?;
    Ok(Map::from_iter([("replaced", replaced.into())]).into())
}

fn entry((name, info): (String, Info)) -> Value {
    Value::Map(Map::from_iter([
        ("name", name.into()),
        ("is_dir", info.is_folder.into()),
        ("size", info.size.into()),
        ("is_link", info.is_link.into()),
    ]))
}

fn description(found: Option<Info>) -> Value {
    let info = found.unwrap_or_default();
    Value::Map(Map::from_iter([
        ("exists", found.is_some().into()),
        ("is_dir", info.is_folder.into()),
        ("size", info.size.into()),
        ("modified", found.map(|info| info.modified).into()),
        ("is_link", info.is_link.into()),
    ]))
}
