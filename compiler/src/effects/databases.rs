//! What the ceiling tells of the effects on databases, which their own calls do not show.

use synsema_bytecode::capability::{Anchors, Capability, Grant, Requirement, is_postgres_url};
use synsema_bytecode::catalog::{Builtin, SqlBuiltin};

use super::{Effect, Scope};

const OPENER: Builtin = Builtin::Sql(SqlBuiltin::DbOpen);

/// `opens_read_only` says that each `db_open` certainly asks for that mode.
pub(super) fn apply_ceiling(
    effects: &mut Vec<Effect>,
    ceiling: &[Requirement],
    opens_read_only: bool,
) {
    if !effects.iter().any(|effect| effect.capability == Capability::Db) {
        return;
    }
    let grants = Vec::from_iter(ceiling.iter().map(widest_grant));
    let has = |capability| grants.iter().any(|grant| grant.capability() == capability);
    let only_reads = has(Capability::DbRead) && !has(Capability::Db);
    let writes_servers =
        grants.iter().any(|grant| grant.capability() == Capability::Db && grant.covers_servers());
    let reaches_servers = grants.iter().any(Grant::covers_servers);
    let reads_files = has(Capability::File) || has(Capability::FileRead);

    let mut certificate_reads = Vec::new();
    for effect in effects.iter_mut().filter(|effect| effect.capability == Capability::Db) {
        let may_be_server = reaches_servers && may_be_server(&effect.scope);
        if may_be_server && reads_files && effect.builtin == OPENER {
            certificate_reads.push(certificate_read(effect));
        }
        if only_reads {
            effect.capability = Capability::DbRead;
            effect.changes = false;
        } else if may_be_server && writes_servers && effect.builtin == Builtin::Sql(SqlBuiltin::Sql)
        {
            // There a `SELECT` can write through a function, so its text decides nothing.
            effect.changes |= !opens_read_only;
        }
    }
    effects.extend(certificate_reads);
}

/// A scope that is computed may be anything.
fn widest_grant(line: &Requirement) -> Grant {
    let grant = line.constant_grant(&Anchors::default()).and_then(Result::ok);
    grant.unwrap_or(Grant::unscoped(line.capability))
}

fn may_be_server(scope: &Scope) -> bool {
    match scope {
        Scope::Unknown => true,
        Scope::Exact(database) => is_postgres_url(database),
        Scope::None | Scope::Below(_) => false,
    }
}

/// The read of the file that a URL may name as its `sslrootcert`.
fn certificate_read(opening: &Effect) -> Effect {
    Effect {
        capability: Capability::FileRead,
        scope: Scope::Unknown,
        is_certain: false,
        is_incidental: true,
        ..opening.clone()
    }
}
