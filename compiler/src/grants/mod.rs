//! From `require` statements to the data that bytecode stores.
//!
//! Invariant: no code of the program runs to decide a scope, so no input can choose one.

mod scope;

use std::borrow::Cow;

use synsema_bytecode::capability::{Anchors, Capability, CapabilityError, Requirement};
use synsema_grammar::ast::{Require, Span, StmtId, StmtKind};

use crate::project::SYNTAX;
use crate::{Diagnostic, Place, ProjectFile};
use scope::ScopeFault;

rule! {
    /// A `require` of something that is not a capability.
    ///
    /// The file does not load, wherever the line stands: a misspelt grant would otherwise show only
    /// as a denial, on the day that its effect first runs.
    ///
    /// ```synsema,wrong
    /// require network("post.example")
    /// print(http_get("https://post.example/").status)
    /// ```
    ///
    /// ```synsema,right
    /// require net("post.example")
    /// print(http_get("https://post.example/").status)
    /// ```
    UNKNOWN_CAPABILITY = "unknown-capability", program: Error, tool: Error
}

/// The `require` lines directly in a block. One that cannot be worked out declares nothing.
pub(crate) fn requirements(file: &ProjectFile, block: &[StmtId]) -> Vec<Requirement> {
    block.iter().filter_map(|&id| RequireLine::at(file, id)?.requirement()).collect()
}

/// The `require` lines at any depth that stop a file from loading.
pub(crate) fn errors(file: &ProjectFile, is_entry: bool) -> impl Iterator<Item = Diagnostic> {
    RequireLine::all(file).filter_map(move |(line, is_top)| line.error(is_entry && is_top))
}

/// One `require` statement, in its file.
#[derive(Clone, Copy)]
pub(crate) struct RequireLine<'a> {
    pub(crate) file: &'a ProjectFile,
    require: &'a Require,
    pub(crate) span: Span,
}

impl<'a> RequireLine<'a> {
    /// Those at any depth, each with whether it is at the top level.
    pub(crate) fn all(file: &'a ProjectFile) -> impl Iterator<Item = (Self, bool)> {
        let requires = file.source().survey().requires.iter();
        requires.filter_map(|&(id, is_top)| Some((Self::at(file, id)?, is_top)))
    }

    fn at(file: &'a ProjectFile, id: StmtId) -> Option<Self> {
        let statement = &file.tree()[id];
        let StmtKind::Require(require) = &statement.kind else { return None };
        Some(Self { file, require, span: statement.span })
    }

    pub(crate) fn place(self) -> Place {
        self.file.place(self.span)
    }

    /// What it asks for, as a message quotes it: `net("shop.example")`. Messages end up in manifests
    /// and logs, so a URL that may hold a password or a query is reduced to what it grants.
    pub(crate) fn text(self) -> Cow<'a, str> {
        let name = &self.require.capability;
        let written = self.file.source().excerpt(Span { start: name.span.start, ..self.span });
        let takes_urls = matches!(
            self.capability(),
            Some(Capability::Net | Capability::Db | Capability::DbRead | Capability::Secret)
        );
        if !takes_urls || !written.contains(['@', '?']) {
            return written.into();
        }
        match self.requirement().and_then(|line| line.constant_grant(&Anchors::default())) {
            Some(Ok(grant)) => grant.to_string().into(),
            _ => format!("{}(…)", name.text).into(),
        }
    }

    pub(crate) fn capability(self) -> Option<Capability> {
        Capability::named(&self.require.capability.text)
    }

    pub(crate) fn requirement(self) -> Option<Requirement> {
        self.lower(self.capability()?).ok()
    }

    /// Whether it can stand at the top level of an entry file that loads.
    pub(crate) fn loads(self) -> bool {
        self.error(true).is_none()
    }

    fn lower(self, capability: Capability) -> Result<Requirement, ScopeFault> {
        let lower = |&scope| scope::lower(self.file.source(), scope);
        Ok(Requirement {
            capability,
            scope: self.require.scope.as_ref().map(lower).transpose()?,
            hosts: self.require.bound_to.iter().map(lower).collect::<Result<_, _>>()?,
            line: self.file.lines().position(self.span.start).line,
        })
    }

    fn error(self, is_in_ceiling: bool) -> Option<Diagnostic> {
        let error = |rule, span, message| Diagnostic::new(rule, self.file.place(span), message);
        let refusal = |rule, span, cause: CapabilityError| error(rule, span, cause.to_string());
        let name = &self.require.capability;
        let capability = match name.text.parse() {
            Ok(capability) => capability,
            Err(unknown) => return Some(refusal(&UNKNOWN_CAPABILITY, name.span, unknown)),
        };
        match self.lower(capability) {
            Ok(requirement) => {
                let cause = requirement.constant_grant(&Anchors::default())?.err()?;
                Some(refusal(&SYNTAX, self.span, cause))
            }
            Err(fault) => is_in_ceiling.then(|| {
                error(&SYNTAX, fault.span, fault.to_string()).help(scope::WHAT_IS_ALLOWED)
            }),
        }
    }
}
