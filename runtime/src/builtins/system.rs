//! Variables, the clock, randomness, the console and the process: arguments in, one call of the gate.

use std::env::consts::{ARCH, OS};
use std::ops::RangeInclusive;
use std::time::Duration;

use data_encoding::BASE64URL_NOPAD;
use synsema_bytecode::catalog::SystemBuiltin;

use super::Args;
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::ops;
use crate::value::{Map, Value};
use crate::vm::Vm;

const RANDOM_BYTES: RangeInclusive<usize> = 1..=65536;
const TOKEN_BYTES: RangeInclusive<usize> = 16..=256;
const DEFAULT_TOKEN_BYTES: usize = 32;

pub(super) fn call(id: SystemBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    let gate = &mut *vm.gate;
    Ok(match id {
        SystemBuiltin::Env => env(args, gate)?,
        SystemBuiltin::Now => gate.now(args.name())?.into(),
        SystemBuiltin::Sleep => sleep(args, vm).map(nothing)?,
        SystemBuiltin::Random => gate.random()?.into(),
        SystemBuiltin::RandomInt => gate.random_int(bounds(args)?)?.into(),
        SystemBuiltin::RandomBytes => {
            gate.random_bytes(args.name(), integer_within(args, RANDOM_BYTES)?)?.into()
        }
        SystemBuiltin::Token => token(args, gate)?,
        SystemBuiltin::Print => gate.print(line(args)).map(nothing)?,
        SystemBuiltin::Eprint => gate.eprint(line(args)).map(nothing)?,
        SystemBuiltin::Flush => Value::Nothing,
        SystemBuiltin::ReadLine => {
            let prompt = (!args.get(0).is_nothing()).then(|| ops::display(args.get(0)));
            gate.read_line(prompt.as_deref())?.into()
        }
        SystemBuiltin::Args => {
            Value::List(gate.host().args.iter().map(|arg| arg.as_str().into()).collect())
        }
        SystemBuiltin::Exit if args.given(0).is_none() => return Err(Error::exit(0)),
        SystemBuiltin::Exit => return Err(Error::exit(integer_within(args, 0..=u8::MAX)?)),
        SystemBuiltin::Platform => {
            Map::from_iter([("os", OS.into()), ("arch", ARCH.into())]).into()
        }
        SystemBuiltin::SelfPath => match Gate::self_path() {
            Ok(path) => path.to_string_lossy().as_ref().into(),
            Err(fault) => fail!("self_path: {fault}"),
        },
    })
}

fn env(args: &Args, gate: &mut Gate) -> Result<Value> {
    let name = args.text(0)?;
    match (gate.variable(name)?, args.given(1)) {
        (Some(value), _) => Ok(value.into()),
        (None, Some(Value::Nothing)) => Ok(Value::Nothing),
        (None, Some(default)) => Ok(ops::display(default).into()),
        (None, None) => Err(Gate::undefined_variable("env", name)),
    }
}

fn token(args: &Args, gate: &Gate) -> Result<Value> {
    let count = match args.get(0) {
        Value::Nothing => DEFAULT_TOKEN_BYTES,
        _ => integer_within(args, TOKEN_BYTES)?,
    };
    Ok(BASE64URL_NOPAD.encode(&gate.random_bytes(args.name(), count)?).into())
}

fn line(args: &Args) -> String {
    let mut line = String::new();
    for (position, value) in args.all().iter().enumerate() {
        if position > 0 {
            line.push(' ');
        }
        ops::write_display(&mut line, value);
    }
    line
}

fn sleep(args: &Args, vm: &mut Vm) -> Result<()> {
    match vm.gate.sleep(duration(args)?)? {
        Some(sleep) => vm.wait_for(|| sleep.wait())?,
        None => Ok(()),
    }
}

fn duration(args: &Args) -> Result<Duration> {
    match args.number(0)?.to_float() {
        ..=0.0 => Some(Duration::ZERO),
        seconds => Duration::try_from_secs_f64(seconds).ok(),
    }
    .ok_or_else(|| args.invalid(0, "must be a finite length of time"))
}

fn bounds(args: &Args) -> Result<RangeInclusive<i64>> {
    let range = args.int(0)?..=args.int(1)?;
    if range.is_empty() { Err(args.invalid(0, "must not be above 'high'")) } else { Ok(range) }
}

/// The first argument, as an integer in a range.
fn integer_within<T>(args: &Args, range: RangeInclusive<T>) -> Result<T>
where
    T: TryFrom<i64> + PartialOrd + std::fmt::Display,
{
    let number = args.int(0).ok().and_then(|number| T::try_from(number).ok());
    number.filter(|number| range.contains(number)).ok_or_else(|| {
        args.invalid(0, &format!("must be an integer from {} to {}", range.start(), range.end()))
    })
}

fn nothing((): ()) -> Value {
    Value::Nothing
}
