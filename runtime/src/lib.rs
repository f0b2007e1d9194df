//! The sandboxed virtual machine that runs Synsema bytecode.

#[cfg(not(unix))]
compile_error!("the Synsema runtime needs a Unix system; on Windows, build it under WSL");

#[macro_use]
mod error;

mod builtins;
mod charset;
mod gate;
mod keys;
#[cfg(clippy)]
mod lint_samples;
mod ops;
mod time;
mod value;
mod vm;
#[cfg(target_os = "linux")]
mod warm;
mod watch;

pub use error::{Cause, Error, Limit, Location};
pub use gate::{
    Audit, AuditEntry, Confinement, EnvFile, Event, FileAction, FileChange, Gate, Host, Output,
    Profile, Protection, Read, Reveal, Spend, SpendDenial, Step, Supervisor, Transcript, Variables,
};
#[cfg(feature = "fuzzing")]
pub use gate::{net::read_url, read_env_file};
pub use vm::{Budgets, Outcome, Returned, call, run, run_tests};
pub use watch::{CountingAllocator, Watch};

/// What `synsema-toolbox` needs to act for a worker. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::gate::{
        AnnouncedRequest, FirstStep, Judge, PrivateUse, SPEND_CEILING_VARIABLE, Seed, SqlParameter,
        SqlStatement, StepDescription, StepDetail, Verdict, WayOut, is_inherited_by_commands,
    };

    pub use crate::gate::SystemCallFilter;
    pub use crate::gate::net::keep_to_linked_name_services;
    pub use crate::keys::{Algorithm, KeyError, KeySet, Token};
    #[cfg(target_os = "linux")]
    pub use crate::warm::{fork_workers, request_worker};
    pub use crate::watch::reuse_freed_memory;

    /// The host's own connections to PostgreSQL.
    pub mod postgres {
        pub use crate::gate::postgres::{
            Cell, ClientError, Config, ConfigError, HostConnection, Parameter, SqlState,
        };
    }

    /// File operations that start from a folder's handle and follow no link. They check no grant.
    pub mod disk {
        pub use crate::gate::files::disk::{draft_name, names_in, open_file, pass_into};
        pub use crate::gate::files::fault::cannot;
        pub use crate::gate::files::replace::{Attributes, NewFile, replace_file};
    }
}
