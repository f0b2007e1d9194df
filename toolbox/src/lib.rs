//! A folder of tools, and what stands between it and a caller.
//!
//! [`Toolbox::open_with`] opens a folder with its [`Settings`]. An agent is given its [`Calls`], and
//! a person its [`Admin`].
//!
//! Invariant: only the exact bytes that a person approved run.
#![forbid(unsafe_code)]

// The modules are layers: each uses only those above it here, and `tests/layers.rs` holds that.
// Those that reach the system say why, since the files and processes of a host are not a tool's.

mod model;

mod redact;

#[expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "it reads the sources")]
mod folder;

mod policy;

#[expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "it keeps the store's file"
)]
mod store;

#[expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "it makes a call's writes")]
mod files;

#[expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "it reads manifests and signatures, signs, and writes Lampson's record"
)]
mod approval;

#[expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "it starts processes")]
mod worker;

mod call;

mod plan;

mod toolbox;

#[cfg(feature = "serve")]
#[expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "it talks to clients and issuers"
)]
mod serve;

mod shortcuts;

pub use approval::{
    ApprovalOptions, Base, Candidate, Change, Comparison, DiffLine, Escaped, FileReview, Item,
    Notice, Refusal, Report, ReportLine, Review, Section, Status, Tone, ToolReview, ToolStatus,
    describe_ceiling,
};
#[doc(hidden)]
pub use approval::{PolicyBaseline, PolicyCheck, lampson_tools_folder};
pub use call::{MEMORY_BUDGET_BYTES, Offer, OfferedTool, TIME_BUDGET};
#[doc(hidden)]
pub use folder::search;
pub use folder::{NewToolError, Obstacle, Snapshot, Suite, Tool, UnknownSuite};
pub use model::{
    Actor, Answer, ApprovedTool, AuditFilter, CallError, CallStatus, Clock, Environment, Error,
    Identity, LogEntry, Output, Plan, PlanError, PlanFilter, PlanId, PlanProgress, PlanReceipt,
    PlanResult, PlanState, PlannedCall, PlannedStep, PrivateRead, Request, SignedApproval, State,
    StepPart, StepPartKind, Verdict,
};
pub use plan::{PlannedFile, Preview, Pruned, Purpose};
pub use policy::{Caller, CallerGrant, Gain, Mode, PolicyError, PolicyWidening, Route};
#[cfg(feature = "serve")]
pub use serve::{
    Authentication, HttpError, LogFormat, McpHttpServer, NoticeSettings, Operations, SignedServer,
    StdioServer, TokenSettings,
};
pub use shortcuts::Call;
#[cfg(feature = "serve")]
pub use shortcuts::{HttpSettings, McpServer};
pub use store::{AuditLog, LogPosition, StoreAddress};
pub use toolbox::{Admin, Calls, Settings, Toolbox};
pub use worker::{WORKER_COMMAND, serve_call};

/// What the console is built from. It is no part of the stable API.
#[doc(hidden)]
pub mod internal {
    pub use crate::approval::{CallerRoute, Holder, Place, PlaceKind, Reach, ToolReach, Touch};
    pub use crate::model::{ListFilter, Page, Person, PlanPosition};
    #[cfg(feature = "serve")]
    pub use crate::serve::{
        Attempt, PageBody, Pages, Provider, ProviderSettings, SignInError, base_url, serve_pages,
    };
    pub use crate::store::LoggedCall;
    pub use crate::toolbox::{Desk, DeskError, OpenedPlan, PlanGroup};
}
