//! The gate, as the items of `parallel_map` share it.
//!
//! Invariant: a run has one ceiling, one audit stream and one stage, however many items it has. They
//! move to the gate of the item that computes. Every other gate has an empty ceiling meanwhile.

use std::mem;

use synsema_bytecode::capability::{Capability, Footprint};

use super::{Gate, Host};

impl Gate {
    /// A gate under the same layers, with no connection. It grants nothing until it has traded.
    pub(crate) fn for_item(&self) -> Self {
        Self {
            layers: self.layers.clone(),
            connections: self.connections.none_open(),
            ..Self::new(Host::new("/"))
        }
    }

    /// Exchanges all that belongs to the run. Each gate keeps its layers, connections and site.
    pub(crate) fn trade(&mut self, other: &mut Self) {
        mem::swap(self, other);
        mem::swap(&mut self.layers, &mut other.layers);
        mem::swap(&mut self.connections, &mut other.connections);
        mem::swap(&mut self.site, &mut other.site);
    }

    /// Whether items must make their changes in the order of their input, as in a tool's call.
    pub(crate) fn orders_changes(&self) -> bool {
        self.mode.is_supervised()
    }

    /// Whether the run may read a file that it may also change.
    pub(crate) fn may_read_own_changes(&self) -> bool {
        // A command may write anywhere.
        if self.is_granted(Capability::Exec) {
            return true;
        }
        let readable = self.footprints(Capability::FileRead);
        let mut writable = self.footprints(Capability::FileWrite);
        writable.extend(self.footprints(Capability::Db));
        writable.iter().any(|written| readable.iter().any(|read| read.overlaps(written)))
    }

    fn footprints(&self, capability: Capability) -> Vec<Footprint> {
        let grants = self.ceiling.grants().iter();
        let grants = grants.filter(|grant| grant.capability().includes(capability));
        grants.filter_map(|grant| grant.footprint(|path| Some(path.clone()))).collect()
    }
}
