//! The builtins with which a test stands in for the outside world.

mod answers;
mod requests;
mod statements;

use synsema_bytecode::catalog::TestingBuiltin;

use super::{Args, json};
use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::gate::net::Request;
use crate::ops::{self, Number};
use crate::time::{Datetime, Duration, Time, Zone, iso};
use crate::value::Value;

const CTX_VARIABLE: &str = "LAMPSON_CTX";

pub(super) fn call(id: TestingBuiltin, args: &Args, gate: &mut Gate) -> Result<Value> {
    let Some(fixtures) = gate.fixtures() else { fail!("{} exists only in a test", args.name()) };
    let named = |fault| Error::new(format!("{}: {fault}", args.name()));
    match id {
        TestingBuiltin::TestCtx => {
            fixtures.set_variable(CTX_VARIABLE, as_json(&args.map(0)?.into()).map_err(named)?);
        }
        TestingBuiltin::TestEnv => match args.get(1) {
            Value::Nothing | Value::Secret(_) => return Err(args.mismatch(1, "text")),
            value => fixtures.set_variable(args.text(0)?, ops::display(value).to_string()),
        },
        TestingBuiltin::TestResponse => {
            let method = args.optional_text(2)?;
            let request = Request::new(method.unwrap_or("GET"), args.text(0)?).map_err(named)?;
            let answers = answers::read(args.get(1)).map_err(named)?;
            match method {
                Some(_) => fixtures.servers.answer_method(&request, answers),
                None => fixtures.servers.answer_any_method(&request, answers),
            }
        }
        TestingBuiltin::TestRequests => {
            let received = fixtures.servers.received();
            return Ok(Value::List(received.iter().map(requests::to_value).collect()));
        }
        TestingBuiltin::TestSql => {
            fixtures.database.answer(args.text(0)?, statements::answer(args)?)
        }
        TestingBuiltin::TestStatements => return Ok(statements::received(&fixtures.database)),
        TestingBuiltin::TestTime => fixtures.set_clock(unix_seconds(args.get(0)).map_err(named)?),
    }
    Ok(Value::Nothing)
}

fn unix_seconds(when: &Value) -> Result<f64> {
    let since_epoch = match (when, Number::of(when)) {
        (_, Some(seconds)) => Datetime::from_unix(seconds, Zone::UTC)?.instant(),
        (Value::Text(text), _) => iso::datetime(text, None)?.instant(),
        (Value::Time(time), _) if !matches!(**time, Time::Duration(_)) => time.position(),
        _ => fail!(
            "'when' must be a datetime, a date, text or Unix seconds, got {}",
            when.type_name()
        ),
    };
    since_epoch.in_units_of(Duration::SECOND)
}

fn as_json(value: &Value) -> Result<String> {
    json::encode(value).map_err(|fault| Error::new(fault.to_string()))
}
