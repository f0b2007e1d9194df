//! What is known, before a run, of the host, path or name that an effect touches.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use synsema_bytecode::capability::{Anchors, Capability, Grant, NormalPath, Use, is_postgres_url};

use super::Effect;
use super::texts::Text;

/// The scope of every database that is not a file.
pub(super) const MEMORY: &str = ":memory:";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// The capability takes none, as with `time`.
    None,
    Unknown,
    /// This host, path or name, as a `require` line would spell it.
    Exact(Arc<str>),
    /// Some path that starts in this folder. A `..` in the rest can still lead out of it.
    Below(Arc<str>),
}

impl Scope {
    /// The scope of an effect that no argument decides.
    pub(super) fn implied(capability: Capability) -> Self {
        match capability {
            Capability::FileRead => Self::Exact(".".into()),
            _ if capability.is_process_local() => Self::None,
            _ => Self::Unknown,
        }
    }

    /// The scope that an argument fixes.
    pub(super) fn of(capability: Capability, text: &Text) -> Self {
        let is_path = Capability::File.includes(capability)
            || (capability == Capability::Db && &*text.start != MEMORY);
        let path = |written| NormalPath::new(written, &Anchors::default()).as_str().into();
        match &*text.start {
            url if capability == Capability::Net => {
                host(url, text.is_whole).map_or(Self::Unknown, |host| Self::Exact(host.into()))
            }
            url if capability == Capability::Db && is_postgres_url(url) => {
                server(url, text.is_whole)
                    .map_or(Self::Unknown, |server| Self::Exact(server.into()))
            }
            // It is refused, and may hold a password.
            url if capability == Capability::Db && url.contains("://") => Self::Unknown,
            // A `require` line would read these as wildcards, and to a use they are not.
            start if start.is_empty() || start.contains(['*', '?']) => Self::Unknown,
            start if text.is_whole && is_path => Self::Exact(path(start)),
            start if text.is_whole => Self::Exact(start.into()),
            start => match start.rsplit_once('/') {
                Some((folder, _)) if is_path && !folder.is_empty() => Self::Below(path(folder)),
                _ => Self::Unknown,
            },
        }
    }
}

/// The host and port of a URL that starts so, if nothing that follows can change them. Spellings
/// that a URL parser would rewrite, such as `0x7f.1` or `%61.example`, are left unknown.
pub(crate) fn host(start: &str, is_whole: bool) -> Option<String> {
    let (scheme, rest) = start.split_once("://")?;
    let closed = rest.split_once(['/', '\\', '?', '#']).map(|(authority, _)| authority);
    let authority = closed.or(is_whole.then_some(rest))?.rsplit('@').next()?.to_ascii_lowercase();
    let (name, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
        Some((name, port)) => (name, Some(port.parse::<u16>().ok()?)),
        None => (&*authority, None),
    };
    let is_plain = match name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None if name.rsplit('.').next()?.starts_with(|it: char| it.is_ascii_lowercase()) => {
            name.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it))
        }
        None => name.parse::<Ipv4Addr>().is_ok(),
    };
    let is_http = ["http", "https"].iter().any(|it| it.eq_ignore_ascii_case(scheme));
    (is_http && is_plain).then(|| port.map_or(name.to_owned(), |port| format!("{name}:{port}")))
}

/// The database of a PostgreSQL URL that starts so, without its user, password and query, if nothing
/// that follows can change it.
fn server(start: &str, is_whole: bool) -> Option<String> {
    let (_, rest) = start.split_once("://")?;
    let located = match rest.split_once('?') {
        Some((located, query)) if !query.contains('@') => located,
        None if is_whole => rest,
        _ => return None,
    };
    let (authority, database) = located.split_once('/')?;
    let host = host(&format!("http://{authority}"), true)?;
    let is_plain = database.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if !is_plain || database.is_empty() {
        return None;
    }
    Some(format!("postgres://{host}/{database}"))
}

impl Effect {
    /// The scope that a manifest shows: `data/*` for some path in `data`.
    pub(crate) fn scope_text(&self) -> Option<String> {
        match &self.scope {
            Scope::None | Scope::Unknown => None,
            Scope::Exact(text) => Some(text.to_string()),
            Scope::Below(folder) => Some(format!("{folder}/*")),
        }
    }

    /// The narrowest grant that lets it through, if its scope is known.
    pub(crate) fn wanted(&self, anchors: &Anchors) -> Option<Grant> {
        let scope = self.scope_text();
        (self.scope != Scope::Unknown)
            .then(|| Grant::new(self.capability, scope.as_deref(), anchors).ok())?
    }

    /// Whether this grant can be the one that lets it through. If none can, it is denied.
    pub(crate) fn may_use(&self, grant: &Grant, anchors: &Anchors) -> bool {
        if !self.may_use_kind(grant.capability()) {
            return false;
        }
        match &self.scope {
            Scope::Exact(database) if Capability::Db.includes(self.capability) => {
                grant.covers(&Use::database(database, anchors).read_only())
            }
            Scope::Exact(_) if self.capability != Capability::Secret => {
                self.wanted(anchors).is_none_or(|wanted| grant.covers_grant(&wanted))
            }
            _ => true,
        }
    }

    /// Whether some grant of this capability could let it through. Under `db.read` any database
    /// opens and any statement is tried, though none can write.
    pub(crate) fn may_use_kind(&self, capability: Capability) -> bool {
        capability.includes(self.capability)
            || (capability == Capability::DbRead && self.capability == Capability::Db)
    }
}
