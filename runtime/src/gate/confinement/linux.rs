//! The wall on Linux: Landlock for files, and seccomp for sockets and other processes.

use synsema_bytecode::capability::{Capability, Grant};

use super::{Gate, SystemCallFilter, Wall, files, system_calls};

/// Does the slow part of raising a wall, in a process that will fork those which run programs.
pub(crate) fn prepare_wall(filter: SystemCallFilter) {
    find_end_of_stack();
    // If this fails, each worker tries again, and records how much of its wall stands.
    match filter {
        SystemCallFilter::Offline => _ = system_calls::restrict(false),
        SystemCallFilter::Online => _ = system_calls::restrict(true),
        SystemCallFilter::Absent => {}
    }
}

/// The C library finds the end of the main thread's stack in `/proc`, and is asked only once.
fn find_end_of_stack() {
    stacker::remaining_stack();
}

impl Gate {
    pub(super) fn raise_wall(&self, deletes_folders: bool) -> Wall {
        find_end_of_stack();
        let files = files::restrict(self.file_rules(deletes_folders));
        let calls = system_calls::restrict(self.has_network());
        // The wall is whole, or absent, only if both of its halves are.
        if files == calls { files } else { Wall::Partial }
    }

    /// Whether a request or a connection to a database server may be granted.
    pub(super) fn has_network(&self) -> bool {
        self.is_granted(Capability::Net) || self.ceiling.grants().iter().any(Grant::covers_servers)
    }
}
