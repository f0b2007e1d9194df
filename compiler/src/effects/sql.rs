//! What the arguments of the SQL builtins tell before a run.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{Builtin, SqlBuiltin};

use super::Effect;
use super::scope::MEMORY;
use super::texts::Text;

/// A common table expression can stand in front of these.
const WRITES: [&str; 4] = ["INSERT", "UPDATE", "DELETE", "REPLACE"];

/// What `db_open` may ask for. In memory mode, its path is only a name.
pub(super) fn opened(paths: Vec<Text>, modes: &[Text]) -> Vec<Text> {
    let is_memory = |mode: &Text| mode.is_whole && &*mode.start == "memory";
    let may_be_memory = |mode: &Text| "memory".starts_with(&*mode.start);
    let memory = Text { start: MEMORY.into(), is_whole: true, is_doubtful: false };
    if modes.iter().all(is_memory) {
        vec![memory]
    } else if modes.iter().any(may_be_memory) {
        paths.into_iter().chain([memory]).map(|it| Text { is_doubtful: true, ..it }).collect()
    } else {
        paths
    }
}

pub(super) fn are_read_only(modes: &[Text]) -> bool {
    modes.iter().all(|mode| mode.is_whole && &*mode.start == "readonly")
}

/// Gives every statement the scope of the project's database, if it opens only one.
pub(super) fn share_scope(effects: &mut [Effect]) {
    let opener = Builtin::Sql(SqlBuiltin::DbOpen);
    let of_databases = effects.iter_mut().filter(|it| it.capability == Capability::Db);
    let (opens, statements): (Vec<_>, Vec<_>) = of_databases.partition(|it| it.builtin == opener);
    let Some(first) = opens.first() else { return };
    if opens.iter().all(|it| it.scope == first.scope) {
        let is_certain = opens.iter().any(|it| it.is_certain);
        for statement in statements {
            statement.scope = first.scope.clone();
            statement.is_certain &= is_certain;
        }
    }
}

/// Whether a statement is certainly a query. Its first word settles that whatever follows, since
/// the runtime refuses a second statement.
pub(super) fn only_reads(text: &Text) -> bool {
    let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
    let is_among = |word: &str, all: &[&str]| all.iter().any(|it| it.eq_ignore_ascii_case(word));
    let Some((first, rest)) = text.start.trim_start().split_once(is_gap) else { return false };
    let may_write = || !text.is_whole || rest.split(is_gap).any(|word| is_among(word, &WRITES));
    is_among(first, &["SELECT", "VALUES"]) || (is_among(first, &["WITH"]) && !may_write())
}
