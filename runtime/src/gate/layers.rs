//! The blocks and tools that narrow the ceiling for a while.
//!
//! Invariant: a layer is judged beside all those around it, never in their place. An inner one
//! therefore cannot restore what an outer one removed, and leaving it is only forgetting it.

use synsema_bytecode::capability::{Capability, Grant, Requirement, Use};

use super::Gate;
use super::variables::value_or_default;
use crate::error::{Error, Result};
use crate::value::Value;

#[derive(Clone)]
pub(super) struct Layer {
    pub(super) kind: LayerKind,
    pub(super) grants: Vec<Grant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LayerKind {
    Sandbox,
    SandboxUnder,
    Tool,
}

impl Layer {
    /// Whether it has a say in uses of this capability.
    pub(super) fn judges(&self, capability: Capability) -> bool {
        match self.kind {
            LayerKind::Sandbox | LayerKind::Tool => true,
            // Its map cannot list these, so it leaves them as they are.
            LayerKind::SandboxUnder => !capability.is_process_local(),
        }
    }

    pub(super) fn stops(&self, wanted: &Use) -> bool {
        self.judges(wanted.capability()) && !self.grants.iter().any(|grant| grant.covers(wanted))
    }
}

impl Gate {
    /// How many layers are open; [`leave_to`](Self::leave_to) returns here.
    #[inline]
    pub(crate) fn depth(&self) -> usize {
        self.layers.len()
    }

    #[inline]
    pub(crate) fn leave_to(&mut self, depth: usize) {
        self.layers.truncate(depth);
    }

    /// Opens a `sandbox`, in which nothing is granted.
    pub(crate) fn enter_sandbox(&mut self) {
        self.layers.push(Layer { kind: LayerKind::Sandbox, grants: Vec::new() });
    }

    /// Opens a `sandbox under`, in which each use must also be covered by the map.
    pub(crate) fn enter_sandbox_under(&mut self, limits: &Value) -> Result<()> {
        let Some(limits) = limits.to_map() else {
            fail!("sandbox under expects a map of capabilities, got {}", limits.type_name());
        };
        let mut grants = Vec::new();
        for (name, scopes) in limits.iter() {
            let capability: Capability = name.parse()?;
            if capability.is_process_local() {
                fail!(
                    "sandbox under cannot list `{name}`: it is process-local, and stays as it is"
                );
            }
            let scopes = match scopes {
                // `{"net": nothing}` lists the capability with no limit on its scope.
                Value::Nothing => {
                    grants.push(Grant::unscoped(capability));
                    continue;
                }
                Value::List(scopes) => &**scopes,
                scope => std::slice::from_ref(scope),
            };
            for scope in scopes {
                grants.push(self.listed_grant(capability, scope)?);
            }
        }
        // Pushed last, so that a map which is refused opens no layer.
        self.layers.push(Layer { kind: LayerKind::SandboxUnder, grants });
        Ok(())
    }

    fn listed_grant(&self, capability: Capability, scope: &Value) -> Result<Grant> {
        Ok(match scope {
            Value::Text(scope) => Grant::new(capability, Some(scope), &self.anchors)?,
            Value::Int(port) if capability == Capability::Serve => {
                Grant::new(capability, Some(&port.to_string()), &self.anchors)?
            }
            other => fail!(
                "sandbox under: a scope of `{capability}` must be text, got {}",
                other.type_name()
            ),
        })
    }

    /// Opens a `call_tool`, which keeps `stdout` and each declaration that one grant in force
    /// covers whole.
    pub(crate) fn enter_tool(&mut self, declarations: &[Requirement]) -> Result<()> {
        let mut grants: Vec<_> =
            declarations.iter().filter_map(|line| self.declared(line)).collect();
        grants.push(Grant::unscoped(Capability::Stdout));
        // A tool cannot hold what its caller does not.
        grants.retain(|grant| self.grants_in_force().iter().any(|held| held.covers_grant(grant)));
        self.layers.push(Layer { kind: LayerKind::Tool, grants });
        Ok(())
    }

    /// What a task's `require` line declares. Its variables are judged by the ceiling alone, so it
    /// means the same wherever the task is called.
    fn declared(&mut self, line: &Requirement) -> Option<Grant> {
        let anchors = self.anchors.clone();
        let grant = line.evaluate(&anchors, |name, default| -> Result<String, Error> {
            let wanted = Use::name(Capability::Env, name);
            if !self.ceiling.covers(&wanted) {
                fail!("{wanted} is outside the ceiling");
            }
            value_or_default(name, self.look_up(name), default)
        });
        // A line that cannot be worked out declares nothing, so the use that needs it is denied.
        grant.ok()
    }

    /// The grants that the running code holds. A `sandbox under` holds none; it only judges uses.
    pub(super) fn grants_in_force(&self) -> &[Grant] {
        let holder = self.layers.iter().rfind(|layer| layer.kind != LayerKind::SandboxUnder);
        match holder {
            Some(layer) => &layer.grants,
            None => self.ceiling.grants(),
        }
    }
}
