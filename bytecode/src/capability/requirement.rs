//! A `require` line, as bytecode stores it.
//!
//! Invariant: a computed scope is a flat list in which a term refers only to earlier ones. Working
//! it out takes one pass and no recursion, however the source nested it or reused a constant.

use serde::{Deserialize, Serialize};

use super::{Anchors, Capability, CapabilityError, Grant, MAX_SCOPE_BYTES};

/// One `require` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    /// What it asks for.
    pub capability: Capability,
    /// Its scope, if it has one.
    pub scope: Option<ScopeExpression>,
    /// The hosts after `for`, which a secret is tied to.
    pub hosts: Vec<ScopeExpression>,
    /// Where it stands in its file, from 1.
    pub line: u32,
}

impl Requirement {
    /// Whether its scope and hosts are all written out.
    pub fn is_literal(&self) -> bool {
        self.scope.iter().chain(&self.hosts).all(|scope| scope.as_literal().is_some())
    }

    /// Works out the grant. `env` is given a variable's name and default, and answers as the
    /// builtin does; it is not called for a line that [is literal](Self::is_literal).
    pub fn evaluate<E: From<CapabilityError>>(
        &self,
        anchors: &Anchors,
        mut env: impl FnMut(&str, Option<&str>) -> Result<String, E>,
    ) -> Result<Grant, E> {
        if self.capability == Capability::Memory && self.scope.is_none() {
            return Err(CapabilityError::UnscopedMemory.into());
        }
        let scope = self.scope.as_ref().map(|scope| scope.evaluate(&mut env)).transpose()?;
        let mut grant = Grant::new(self.capability, scope.as_deref(), anchors)?;
        for host in &self.hosts {
            grant = grant.bound_to(&host.evaluate(&mut env)?)?;
        }
        Ok(grant)
    }

    /// Works out the grant before the program runs; `None` if that takes a variable.
    pub fn constant_grant(&self, anchors: &Anchors) -> Option<Result<Grant, CapabilityError>> {
        match self.evaluate(anchors, |_, _| Err(None)) {
            Ok(grant) => Some(Ok(grant)),
            Err(fault) => fault.map(Err),
        }
    }
}

/// A scope that is worked out at load.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScopeExpression {
    /// Its terms. The last is its value.
    pub terms: Vec<Term>,
}

/// One step of a [`ScopeExpression`]. Its operands are the positions of earlier terms.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    /// A text literal.
    Text(String),
    /// A number literal, as it prints.
    Number(String),
    /// `+`: the sum of two numbers, and otherwise their texts joined.
    Add(u32, u32),
    /// A template: the texts of its parts, joined.
    Template(Vec<u32>),
    /// `env(name)` or `env(name, default)`.
    Env {
        /// The variable's name.
        name: u32,
        /// Its value when it is not set.
        default: Option<u32>,
    },
}

/// What a term came to.
struct Operand {
    text: String,
    is_number: bool,
}

impl ScopeExpression {
    /// A scope that is written out.
    pub fn literal(text: impl Into<String>) -> Self {
        Self { terms: vec![Term::Text(text.into())] }
    }

    /// Adds a term, and gives the position by which later ones refer to it.
    pub fn push(&mut self, term: Term) -> u32 {
        let position = u32::try_from(self.terms.len()).unwrap_or(u32::MAX);
        self.terms.push(term);
        position
    }

    /// The scope, if it is written out.
    pub fn as_literal(&self) -> Option<&str> {
        match self.terms.as_slice() {
            [Term::Text(text) | Term::Number(text)] => Some(text),
            _ => None,
        }
    }

    fn evaluate<E: From<CapabilityError>>(
        &self,
        env: &mut impl FnMut(&str, Option<&str>) -> Result<String, E>,
    ) -> Result<String, E> {
        let mut operands = Vec::<Operand>::with_capacity(self.terms.len());
        for term in &self.terms {
            let at =
                |position: &u32| operands.get(*position as usize).ok_or(CapabilityError::Malformed);
            let (text, is_number) = match term {
                Term::Text(text) => (text.clone(), false),
                Term::Number(text) => (text.clone(), true),
                Term::Add(left, right) => match (at(left)?, at(right)?) {
                    (left, right) if left.is_number && right.is_number => (sum(left, right)?, true),
                    (left, right) => (join(&[left, right])?, false),
                },
                Term::Template(parts) => {
                    (join(&parts.iter().map(at).collect::<Result<Vec<_>, _>>()?)?, false)
                }
                Term::Env { name, default } => {
                    let default = default.as_ref().map(at).transpose()?;
                    (env(&at(name)?.text, default.map(|default| &*default.text))?, false)
                }
            };
            operands.push(Operand { text, is_number });
        }
        Ok(operands.pop().ok_or(CapabilityError::Malformed)?.text)
    }
}

fn sum(left: &Operand, right: &Operand) -> Result<String, CapabilityError> {
    match (left.text.parse::<i64>(), right.text.parse::<i64>()) {
        (Ok(left), Ok(right)) => Ok((i128::from(left) + i128::from(right)).to_string()),
        _ => Err(CapabilityError::Sum),
    }
}

fn join(parts: &[&Operand]) -> Result<String, CapabilityError> {
    if parts.iter().map(|part| part.text.len()).sum::<usize>() > MAX_SCOPE_BYTES {
        return Err(CapabilityError::TooLong);
    }
    Ok(parts.iter().map(|part| &*part.text).collect())
}
