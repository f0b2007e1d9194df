//! Lists and maps.
//!
//! Invariant: no builtin changes a value that the program can still see. A body takes its argument
//! out of the call and writes to that, which copies it only if something else holds it.
//!
//! Invariant: `append`, `insert`, `slice`, `remove` and `merge` check every argument before they
//! take the first, since a variable may have lent it to them and must get it back if they fail.

mod access;
mod grouping;
mod lists;
mod maps;
mod order;
mod range;
mod sorting;
mod spelling;

use std::rc::Rc;

use synsema_bytecode::catalog::CollectionsBuiltin;

pub(crate) use access::{contains, get, length};
pub(super) use grouping::Groups;
pub(crate) use range::range_bound;
pub(super) use sorting::{Direction, sort_by_keys};
pub(super) use spelling::Spelling;

use super::Args;
use crate::error::Result;
use crate::value::{Keys, Map, Text, Value};

pub(super) fn call(id: CollectionsBuiltin, args: &mut Args) -> Result<Value> {
    use CollectionsBuiltin as Id;
    match id {
        Id::Length => length(args.get(0)),
        Id::Contains => contains(args.get(0), args.get(1)),
        Id::Get => get(args.get(0), args.get(1), args.get(2)),
        Id::Slice => access::slice(args),
        Id::Range => range::range(args),
        Id::Append => lists::append(args),
        Id::Insert => lists::insert(args),
        Id::Reverse => lists::reverse(args),
        Id::Enumerate => Ok(lists::enumerate(args.list(0)?)),
        Id::Collect => lists::collect(args),
        Id::Flatten => lists::flatten(args.list(0)?),
        Id::Unique => lists::unique(args.list(0)?),
        Id::Chunk => lists::chunk(args),
        Id::Sort => sorting::sort(args),
        Id::Keys => Ok(Value::List(args.map(0)?.keys().iter().cloned().map(Value::Text).collect())),
        Id::Values => Ok(args.map(0)?.values().to_vec().into()),
        Id::Items => Ok(maps::items(&args.map(0)?)),
        Id::Remove => maps::remove(args),
        Id::Merge => maps::merge(args),
    }
}

/// A list of records with these two fields. They share one set of keys.
pub(super) fn records(fields: [&str; 2], rows: impl Iterator<Item = [Value; 2]>) -> Value {
    let keys: Rc<Keys> = Rc::new(fields.into_iter().map(Text::from).collect());
    Value::List(rows.map(|row| Map::from_parts(Rc::clone(&keys), row.into()).into()).collect())
}

#[cfg(test)]
mod tests {
    use synsema_bytecode::catalog::Builtin;

    use super::*;

    /// Where the first item of the result is stored.
    fn storage_after(id: CollectionsBuiltin, list: Value, more: &[Value]) -> *const Value {
        let mut arguments = vec![list];
        arguments.extend_from_slice(more);
        match call(id, &mut Args::new(Builtin::Collections(id), &mut arguments, &[])).unwrap() {
            Value::List(result) => result.as_ptr(),
            other => panic!("{id:?} gave {}", other.type_name()),
        }
    }

    #[test]
    fn a_list_is_copied_only_if_something_else_holds_it() {
        use CollectionsBuiltin::{Append, Insert, Reverse, Slice};
        let zero = Value::Int(0);
        let last = Value::Int(-1);
        let calls = [
            (Append, vec![zero.clone()]),
            (Insert, vec![last.clone(), zero.clone()]),
            (Slice, vec![zero, last]),
            (Reverse, vec![]),
        ];
        for (id, more) in calls {
            let mut items = Vec::with_capacity(8);
            items.extend((0..4).map(Value::Int));
            let storage = items.as_ptr();
            let list = Value::from(items);
            assert_ne!(storage_after(id, list.clone(), &more), storage, "{id:?}");
            assert_eq!(storage_after(id, list, &more), storage, "{id:?}");
        }
    }
}
