//! Finding the `recover` that catches an error, and ending the sandboxes on the way.
//!
//! Invariant: after a `recover` starts, the gate has exactly the layers it had at the `try`.

use super::Vm;
use super::window::clear;
use crate::error::{Cause, Error, Location, Result};

/// A `sandbox` that is in force.
pub(super) struct Sandbox {
    /// How many callers the frame that entered it has.
    owner: usize,
    /// The gate's depth outside it.
    outer_layers: usize,
}

/// What bytecode that no compiler wrote gets for doing the impossible.
#[cold]
pub(super) fn damaged() -> Error {
    Cause::Fatal("damaged bytecode".into()).into()
}

impl Vm<'_> {
    /// Goes to the nearest handler, or gives the error back once the frame at `floor` has ended.
    #[cold]
    pub(super) fn unwind(&mut self, mut error: Error, floor: usize) -> Result<()> {
        error.locate(|| self.location());
        loop {
            let handler = self.frame.function.handler_at(self.frame.position(self.tables));
            if let (Some(handler), Some(message)) = (handler, error.catchable()) {
                self.leave_sandboxes_beyond(handler.sandboxes.into());
                self.register_mut(handler.message).set(message.into());
                self.frame.next = self.tables.start_of(self.frame.function) + handler.target;
                return Ok(());
            }
            self.leave_sandboxes_beyond(0);
            clear(self.stack.get_mut(self.frame.base()..self.frame.end()).unwrap_or_default());
            if self.callers.len() <= floor {
                error.leave(self.location());
                return Err(error);
            }
            self.frame = self.callers.pop().ok_or_else(damaged)?;
        }
    }

    fn location(&self) -> Option<Location> {
        let function = self.frame.function;
        let site = function.sites.get(self.frame.position(self.tables))?;
        let file = self.tables.file_name(function).clone();
        Some(Location { file, line: site.line, column: site.column })
    }

    /// Lets `narrow` add a layer to the gate, which the running frame then owns.
    pub(super) fn enter_sandbox(
        &mut self,
        narrow: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outer_layers = self.gate.depth();
        narrow(self)?;
        self.sandboxes.push(Sandbox { owner: self.callers.len(), outer_layers });
        Ok(())
    }

    /// Ends the running frame's innermost sandbox. It cannot end a caller's.
    pub(super) fn leave_sandbox(&mut self) {
        if let Some(sandbox) = self.sandboxes.pop_if(|it| it.owner >= self.callers.len()) {
            self.gate.leave_to(sandbox.outer_layers);
        }
    }

    fn leave_sandboxes_beyond(&mut self, kept: usize) {
        let owned = self.sandboxes.iter().rev().take_while(|it| it.owner >= self.callers.len());
        for _ in kept..owned.count() {
            self.leave_sandbox();
        }
    }
}
