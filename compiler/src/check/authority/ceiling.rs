//! The most that a ceiling may turn out to grant.
//!
//! Invariant: what only a run can settle counts as covered. That is the value of a computed scope,
//! and the folder that a program is started in.

use std::path::Path;

use synsema_bytecode::capability::{
    Anchors, Capability, Grant, Requirement, Term, is_postgres_url,
};

use crate::check::{CheckOptions, Kind, Subject};
use crate::effects::Effect;
use crate::grants::RequireLine;

/// How many of the folders on an absolute path are tried as the one that a program starts in.
const MAX_FOLDERS_TRIED: usize = 64;

pub(super) struct Ceiling<'a> {
    pub(super) lines: Vec<Line<'a>>,
    pub(super) anchors: Anchors,
    kind: Kind,
    options: &'a CheckOptions,
}

/// One top-level `require` that loads.
pub(super) struct Line<'a> {
    pub(super) written: RequireLine<'a>,
    pub(super) requirement: Requirement,
    /// `None` if its scope is known only at load.
    pub(super) grant: Option<Grant>,
}

impl<'a> Ceiling<'a> {
    pub(super) fn of(subject: &Subject<'a>) -> Self {
        let &Subject { project, kind, options, .. } = subject;
        let anchors = subject.anchors();
        let top_level = RequireLine::all(project.entry()).filter(|&(_, is_top_level)| is_top_level);
        let lines = top_level.filter_map(|(written, _)| Line::new(written, &anchors)).collect();
        Self { lines, anchors, kind, options }
    }

    /// Whether it is held with no `require`. A tool's host grants the clock only if it is declared.
    pub(super) fn is_ambient(&self, capability: Capability) -> bool {
        Capability::AMBIENT.contains(&capability)
            && (self.kind != Kind::Tool || capability != Capability::Time)
    }

    /// Whether `line` may be the one that lets an effect through.
    pub(super) fn may_serve(&self, line: &Line<'_>, effect: &Effect) -> bool {
        effect.may_use_kind(line.capability())
            && self.may_hold(line, effect.scope_text().as_deref(), |grant, anchors| {
                effect.may_use(grant, anchors)
            })
    }

    /// Whether `line` may cover a `require` that stands in a task or a block.
    pub(super) fn may_cover(&self, line: &Line<'_>, nested: &Line<'_>) -> bool {
        line.capability().includes(nested.capability())
            && self.may_hold(line, nested.scope(), |grant, anchors| {
                nested.grant_at(anchors).is_none_or(|wanted| grant.covers_grant(&wanted))
            })
    }

    /// Whether `test` holds of a line's grant in some run. A tool runs in its own folder. A program
    /// can start in any, so where one path is absolute and the other is not, each folder on the
    /// absolute one is tried.
    fn may_hold(
        &self,
        line: &Line<'_>,
        other_scope: Option<&str>,
        test: impl Fn(&Grant, &Anchors) -> bool,
    ) -> bool {
        let Some(grant) = &line.grant else { return true };
        if test(grant, &self.anchors) {
            return true;
        }
        let is_placed = self.kind == Kind::Tool && self.options.working_directory.is_some();
        let absolute = match (grant.scope().map(Path::new), other_scope.map(Path::new)) {
            (Some(own), Some(other)) if !is_placed && own.has_root() != other.has_root() => {
                if own.has_root() { own } else { other }
            }
            _ => return false,
        };
        let folders = absolute.ancestors().take(MAX_FOLDERS_TRIED);
        folders
            .map(|folder| self.options.anchors(folder))
            .any(|anchors| line.grant_at(&anchors).is_some_and(|grant| test(&grant, &anchors)))
    }
}

impl<'a> Line<'a> {
    /// `None` for an unknown capability, which is an error of its own.
    pub(super) fn new(written: RequireLine<'a>, anchors: &Anchors) -> Option<Self> {
        let capability = written.capability()?;
        // A scope with no terms never comes to a grant, like the one that it stands for.
        let requirement = written.requirement().unwrap_or_else(|| Requirement {
            capability,
            scope: Some(Default::default()),
            hosts: Vec::new(),
            line: 0,
        });
        let mut line = Self { written, requirement, grant: None };
        line.grant = line.grant_at(anchors);
        Some(line)
    }

    pub(super) fn capability(&self) -> Capability {
        self.requirement.capability
    }

    /// Its scope in canonical form, if it has one that is known.
    pub(super) fn scope(&self) -> Option<&str> {
        self.grant.as_ref()?.scope()
    }

    /// Whether it leaves the host, command or database wholly open.
    pub(super) fn is_open(&self) -> bool {
        let is_everything = |scope: &str| {
            // Of a server's URL it is the host that counts.
            let server = scope.strip_prefix("postgres://").and_then(|rest| rest.split('/').next());
            let scope = server.unwrap_or(scope);
            let host = scope.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
            let name = host.map_or(scope, |(host, _)| host);
            (name.contains('*') && name.chars().all(|it| matches!(it, '*' | '?' | '.')))
                || (self.capability() == Capability::Net && name.ends_with("/0"))
        };
        self.grant.as_ref().is_some_and(|grant| grant.scope().is_none_or(is_everything))
    }

    /// Whether it grants a choice of hosts, by a wildcard, a range or no scope.
    pub(super) fn has_many_hosts(&self) -> bool {
        self.capability() == Capability::Net
            && (self.is_open() || self.scope().is_some_and(|it| it.contains(['*', '?', '/'])))
    }

    /// Whether it may grant an SQLite database, which takes a secret as a parameter.
    pub(super) fn may_cover_sqlite(&self) -> bool {
        if let Some(grant) = &self.grant {
            return grant.covers_sqlite();
        }
        let first_term = self.requirement.scope.as_ref().and_then(|scope| scope.terms.first());
        let is_server = matches!(first_term, Some(Term::Text(start)) if is_postgres_url(start));
        Capability::Db.includes(self.capability()) && !is_server
    }

    fn grant_at(&self, anchors: &Anchors) -> Option<Grant> {
        self.requirement.constant_grant(anchors)?.ok()
    }
}
