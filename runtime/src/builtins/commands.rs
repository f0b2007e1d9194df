//! `run`: arguments become an [`Invocation`], the gate runs it, and its ending becomes a map.
//!
//! Invariant: no secret is opened here, so none can reach a command.

use std::borrow::Cow;
use std::time::Duration;

use synsema_bytecode::catalog::CommandsBuiltin;
use synsema_bytecode::escape::visible;

use super::{Args, Options};
use crate::error::{Error, Result};
use crate::gate::commands::{Ending, Invocation};
use crate::ops::{self, Number};
use crate::value::{Map, Value};
use crate::vm::Vm;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);
const DEFAULT_MAX_OUTPUT_BYTES: usize = 10 << 20;

const OPTIONS: &[&str] = &["cwd", "stdin", "env", "env_clean", "max_output"];
const UNSUPPORTED_OPTIONS: &[&str] = &["isolate", "max_memory_mb", "max_file_mb"];

pub(super) fn call(id: CommandsBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    let CommandsBuiltin::Run = id;
    vm.gate.require_native(args.name())?;
    let options = Options::read_refusing(args, 3, OPTIONS, UNSUPPORTED_OPTIONS)?;
    let mut invocation = Invocation {
        command: args.text(0)?,
        arguments: arguments(args)?,
        timeout: timeout(args)?,
        cwd: "",
        input: &[],
        variables: Vec::new(),
        inherits_variables: true,
        max_output: DEFAULT_MAX_OUTPUT_BYTES,
    };
    for name in OPTIONS {
        set_option(&mut invocation, name, options.get(name))?;
    }
    let command = vm.gate.start_command(&invocation)?;
    let ending = vm.wait_for(|| command.wait())??;
    Ok(describe(&ending).into())
}

fn arguments(args: &Args) -> Result<Vec<String>> {
    match args.get(1) {
        Value::Nothing => Ok(Vec::new()),
        secret @ Value::Secret(_) => Err(mismatch("'args'", "a list", secret)),
        _ => args.list(1)?.iter().map(|item| word("an item of 'args'", item)).collect(),
    }
}

fn timeout(args: &Args) -> Result<Duration> {
    if args.get(2).is_nothing() {
        return Ok(DEFAULT_TIMEOUT);
    }
    match args.number(2)?.to_float() {
        seconds if seconds > 0.0 => {
            Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => Err(args.invalid(2, "must be more than 0 seconds")),
    }
}

fn set_option<'a>(invocation: &mut Invocation<'a>, name: &str, value: &'a Value) -> Result<()> {
    let wrong = |expected| mismatch(&format!("the option '{name}'"), expected, value);
    match (name, value) {
        (_, Value::Nothing) => {}
        ("cwd", Value::Text(folder)) => invocation.cwd = folder,
        ("cwd", _) => return Err(wrong("text")),
        ("stdin", Value::Text(text)) => invocation.input = text.as_bytes(),
        ("stdin", Value::Bytes(bytes)) => invocation.input = bytes,
        ("stdin", _) => return Err(wrong("text or bytes")),
        ("env", _) => {
            for (name, value) in value.to_map().ok_or_else(|| wrong("a map"))?.iter() {
                let value = word(&format!("the variable '{}'", visible(name)), value)?;
                invocation.variables.push((name.as_str().to_owned(), value));
            }
        }
        ("env_clean", Value::False) => {}
        ("env_clean", Value::True) => invocation.inherits_variables = false,
        ("env_clean", _) => return Err(wrong("true or false")),
        ("max_output", &Value::Int(bytes)) if bytes >= 0 => {
            invocation.max_output = usize::try_from(bytes).unwrap_or(usize::MAX);
        }
        _ => return Err(wrong("a whole number of bytes, 0 or more")),
    }
    Ok(())
}

/// An argument, or the value of a variable.
fn word(what: &str, value: &Value) -> Result<String> {
    match value {
        Value::Text(text) => Ok(text.as_str().to_owned()),
        number if Number::of(number).is_some() => Ok(ops::display(number).as_str().to_owned()),
        other => Err(mismatch(what, "text or a number", other)),
    }
}

fn mismatch(what: &str, expected: &str, got: &Value) -> Error {
    Error::new(match got {
        Value::Secret(_) => format!("run: {what} is a secret, which no command may be given"),
        _ => format!("run: {what} must be {expected}, got {}", got.type_name()),
    })
}

fn describe(Ending { status, stdout, stderr }: &Ending) -> Map {
    let text = |bytes| Cow::into_owned(String::from_utf8_lossy(bytes));
    let mut map = Map::new();
    map.insert("exit_code", i64::from(status.code().unwrap_or(-1)));
    map.insert("stdout", text(&stdout.bytes));
    map.insert("stderr", text(&stderr.bytes));
    map.insert("stdout_truncated", stdout.is_truncated);
    map.insert("stderr_truncated", stderr.is_truncated);
    map
}
