//! Writes to a database that can only be read.

use synsema_bytecode::capability::Capability;
use synsema_bytecode::catalog::{Builtin, SqlBuiltin};

use crate::effects::{Effect, Effects};
use crate::{Diagnostic, Project};

rule! {
    /// `sql_exec` or `sql_batch` where the header has `db.read` and no `db`.
    ///
    /// The database opens read-only, so a statement that writes fails when it runs.
    ///
    /// ```synsema,wrong
    /// require db.read("shop.db")
    /// db_open("shop.db")
    /// sql_exec("DELETE FROM baskets")
    /// ```
    ///
    /// ```synsema,right
    /// require db("shop.db")
    /// db_open("shop.db")
    /// sql_exec("DELETE FROM baskets")
    /// ```
    READ_ONLY_WRITE = "read-only-write", note
}

pub(super) fn find(project: &Project, effects: &Effects) -> Vec<Diagnostic> {
    let is_write = |effect: &&Effect| {
        effect.capability == Capability::DbRead
            && effect.is_certain
            && matches!(effect.builtin, Builtin::Sql(SqlBuiltin::SqlExec | SqlBuiltin::SqlBatch))
    };
    let report = |effect: &Effect| {
        let message = format!("`{}` cannot write under `db.read`", effect.builtin.entry().name);
        Diagnostic::new(&READ_ONLY_WRITE, project.file(effect.file).place(effect.span), message)
            .help("if it is meant to write, declare `db` instead")
    };
    effects.reachable().filter(is_write).map(report).collect()
}
