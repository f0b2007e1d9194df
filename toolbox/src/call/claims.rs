//! What a call needs others to keep away from.

use serde_json::{Value, json};
use synsema_bytecode::capability::{Capability, Footprint, Grant, is_postgres_url};
use synsema_compiler::manifest::{Effect, Manifest};

use crate::files::Claim;
use crate::model::HexDigest;
use crate::policy::{ToolRules, Turns};

/// The claims on files and databases. A tool that cannot write them has none: it reads beside the
/// writers, and is run again if one got in its way.
pub(super) fn on_files(grants: &[Grant], manifest: &Manifest) -> Vec<Claim> {
    use Capability::{Db, DbRead, Exec, File, FileRead, FileWrite};
    // A tool that only queries may still declare `db`, so its statements tell whether it writes.
    let writes_databases = can_change(manifest, Db);
    let mut claims = Vec::new();
    for grant in grants {
        claims.extend(match grant.capability() {
            // A command can write anything.
            Exec => Some(Claim::Write(Footprint::default())),
            File | FileWrite => Claim::footprint(grant).map(Claim::Write),
            Db if writes_databases => Claim::footprint(grant).map(Claim::Write),
            Db | DbRead | FileRead => Claim::footprint(grant).map(Claim::Read),
            _ => None,
        });
    }
    if !claims.iter().any(|claim| matches!(claim, Claim::Write(_))) {
        claims.clear();
    }
    claims
}

/// The turn of a tool whose state is elsewhere, where no claim on a file guards it.
pub(super) fn turn(
    rules: &ToolRules,
    grants: &[Grant],
    manifest: &Manifest,
    user: Option<&str>,
    arguments: &Value,
) -> Option<Claim> {
    let sends_change = |effect: &Effect| effect.cap == Capability::Net && rules.can_change(effect);
    let has_state_elsewhere =
        manifest.effects.iter().any(sends_change) || writes_to_server(grants, manifest);
    let name = match &rules.turns {
        None if !has_state_elsewhere => return None,
        None | Some(Turns::User) => json!(["user", user?]),
        Some(Turns::Argument(name)) => json!(["argument", name, spelling(arguments.get(name))]),
        Some(Turns::All) => json!(["tool", manifest.name]),
        Some(Turns::None) => return None,
    };
    Some(Claim::Turn(HexDigest::of(name.to_string())))
}

fn writes_to_server(grants: &[Grant], manifest: &Manifest) -> bool {
    let allows_it = |grant: &Grant| grant.capability() == Capability::Db && grant.covers_servers();
    let may_do_it = |effect: &Effect| {
        effect.cap == Capability::Db
            && effect.changes
            && effect.scope.as_deref().is_none_or(is_postgres_url)
    };
    grants.iter().any(allows_it) && manifest.effects.iter().any(may_do_it)
}

/// A model chooses how an argument is written, so `7`, `7.0` and `"7"` must share a turn.
fn spelling(argument: Option<&Value>) -> String {
    match argument.unwrap_or(&Value::Null) {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        other => {
            let mut sorted = other.clone();
            sorted.sort_all_objects();
            sorted.to_string()
        }
    }
}

fn can_change(manifest: &Manifest, capability: Capability) -> bool {
    manifest.effects.iter().any(|effect| effect.cap == capability && effect.changes)
}
