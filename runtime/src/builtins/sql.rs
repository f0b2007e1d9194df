//! SQLite and PostgreSQL.

use synsema_bytecode::catalog::SqlBuiltin;

use super::Args;
use crate::error::Result;
use crate::gate::database::{Address, Databases, Mode, ServerUrl};
use crate::value::{Map, Value};
use crate::vm::Vm;

pub(super) fn call(id: SqlBuiltin, args: &Args, vm: &mut Vm) -> Result<Value> {
    let databases = Databases::new(vm.gate, args.name())?;
    Ok(match id {
        SqlBuiltin::DbOpen => databases.open(address(args)?, mode(args)?).map(|()| true)?.into(),
        SqlBuiltin::DbClose => {
            let address = if args.get(0).is_nothing() { None } else { Some(address(args)?) };
            databases.close(address).map(|()| true)?.into()
        }
        SqlBuiltin::Sql => databases.query(args.text(0)?, parameters(args)?)?.into(),
        SqlBuiltin::SqlExec => {
            let done = databases.execute(args.text(0)?, parameters(args)?)?;
            let rows = done.rows_affected.into();
            let last_id = done.last_id.into();
            Map::from_iter([("rows_affected", rows), ("last_id", last_id)]).into()
        }
        SqlBuiltin::SqlBatch => {
            let rows = databases.execute_batch(args.text(0)?, &batch(args)?)?;
            Map::from_iter([("rows_affected", rows.into())]).into()
        }
        SqlBuiltin::SqlTables => databases.table_names()?.into(),
        SqlBuiltin::SqlTransaction => {
            if !args.get(0).is_task() {
                return Err(args.mismatch(0, "a task"));
            }
            databases.begin()?;
            let outcome = vm.call_back(args.get(0), []);
            Databases::new(vm.gate, args.name())?.end(outcome)?
        }
    })
}

fn address<'a>(args: &'a Args) -> Result<Address<'a>> {
    match (ServerUrl::of(args.name(), args.get(0))?, args.get(0)) {
        (Some(url), _) => Ok(Address::Server(Box::new(url))),
        (None, Value::Secret(_)) => {
            Err(args.invalid(0, "is a secret, so it must be a postgres:// URL"))
        }
        (None, _) => Ok(Address::Path(args.text(0)?)),
    }
}

fn mode(args: &Args) -> Result<Mode> {
    match args.optional_text(1)?.unwrap_or("readwrite") {
        "readwrite" => Ok(Mode::ReadWrite),
        "readonly" => Ok(Mode::ReadOnly),
        "memory" => Ok(Mode::Memory),
        _ => Err(args.invalid(1, r#"must be "readwrite", "readonly" or "memory""#)),
    }
}

fn parameters<'a>(args: &'a Args) -> Result<&'a [Value]> {
    if args.get(1).is_nothing() { Ok(&[]) } else { Ok(args.list(1)?) }
}

fn batch<'a>(args: &'a Args) -> Result<Vec<&'a [Value]>> {
    let row = |row: &'a Value| match row {
        Value::List(parameters) => Ok(&parameters[..]),
        other => Err(args.invalid(1, &format!("must hold only lists, got {}", other.type_name()))),
    };
    args.list(1)?.iter().map(row).collect()
}
