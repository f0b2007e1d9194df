//! What one effect asks for.

use std::fmt;

use super::path_pattern::PathPattern;
use super::pattern::Pattern;
use super::scope::{Reach, Scope, spell};
use super::server::{ServerPattern, is_postgres_url};
use super::{Anchors, Capability, Endpoint, Grant, NormalPath};

/// One thing that an effect is about to touch. It displays as a denial spells it:
/// `file_read("data/a.txt")`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use {
    pub(super) capability: Capability,
    pub(super) scope: Option<Scope>,
}

impl Use {
    /// A use of `time`, `random` or `stdout`.
    pub const fn unscoped(capability: Capability) -> Self {
        Self { capability, scope: None }
    }

    /// A use of a variable, secret, command or unit.
    pub fn name(capability: Capability, name: &str) -> Self {
        Self { capability, scope: Some(Scope::names(Pattern::Literal(name.to_owned()))) }
    }

    /// A request.
    pub fn net(endpoint: &Endpoint) -> Self {
        Self { capability: Capability::Net, scope: Some(Scope::hosts(endpoint.0.clone())) }
    }

    /// A use of one file or folder.
    pub fn path(capability: Capability, path: &NormalPath, anchors: &Anchors) -> Self {
        let reach = Reach::Paths(PathPattern::exact(path, anchors));
        Self { capability, scope: Some(Scope { text: path.to_string(), reach }) }
    }

    /// A use of a folder and all below it, which one grant must cover whole.
    pub fn tree(capability: Capability, folder: &NormalPath, anchors: &Anchors) -> Self {
        let reach = Reach::Paths(PathPattern::exact(folder, anchors).and_below());
        Self { capability, scope: Some(Scope { text: folder.join("**").to_string(), reach }) }
    }

    /// A use of a database, given as a path, `:memory:` or a server's URL.
    pub fn database(target: &str, anchors: &Anchors) -> Self {
        if is_postgres_url(target)
            && let Ok(server) = ServerPattern::parse(target)
        {
            return Self {
                capability: Capability::Db,
                scope: Some(Scope::one_server(server.literal())),
            };
        }
        match Scope::database(target, Pattern::Literal) {
            Some(scope) => Self { capability: Capability::Db, scope: Some(scope) },
            None => Self::path(Capability::Db, &NormalPath::new(target, anchors), anchors),
        }
    }

    /// A use of one database on a PostgreSQL server.
    #[doc(hidden)]
    pub fn server(endpoint: &Endpoint, database: &str) -> Self {
        let scope = Scope::one_server(ServerPattern::exact(endpoint, database));
        Self { capability: Capability::Db, scope: Some(scope) }
    }

    /// The use of the same database that only reads. Any other use stays as it is.
    #[doc(hidden)]
    pub fn read_only(&self) -> Self {
        match self.capability {
            Capability::Db => Self { capability: Capability::DbRead, scope: self.scope.clone() },
            _ => self.clone(),
        }
    }

    /// What it touches, in canonical form.
    #[doc(hidden)]
    pub fn scope(&self) -> Option<&str> {
        self.scope.as_ref().map(|scope| &*scope.text)
    }

    /// What kind of thing it touches.
    pub fn capability(&self) -> Capability {
        self.capability
    }

    /// The grant that covers this use and no other.
    pub fn to_grant(&self) -> Grant {
        Grant { capability: self.capability, scope: self.scope.clone(), binding: Vec::new() }
    }
}

impl fmt::Display for Use {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        spell(f, self.capability.use_name(), self.scope())
    }
}
