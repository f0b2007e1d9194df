//! A folder of tools, and what stands between it and a caller.
//!
//! Invariant: only the exact bytes that a person approved run.
#![forbid(unsafe_code)]
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this crate hosts programs, and its own files and processes are not theirs"
)]

mod approval;
mod call;
mod error;
mod files;
mod folder;
mod http;
mod json_text;
mod mask;
mod mcp;
mod offer;
mod plan;
mod policy;
mod review;
mod store;
mod suite;
mod turns;
mod worker;

pub use approval::{Candidate, Notice, Refusal, State, Status, ToolStatus, describe_ceiling};
pub use call::{Answer, Call, CallError, MEMORY_BUDGET_BYTES, Output, PlanReceipt, TIME_BUDGET};
pub use error::Error;
pub use folder::{NewToolError, Obstacle, Snapshot, Tool, Toolbox};
pub use http::{HttpError, HttpSettings};
pub use mcp::McpServer;
pub use offer::{Offer, OfferedTool};
pub use plan::{Plan, PlanError, PlannedCall, PlannedFile, PlannedStep, Preview};
pub use policy::{Caller, CallerGrant, Gain, Identity, Mode, PolicyError, PolicyWidening};
pub use review::{Change, DiffLine, FileReview, Review, ToolReview};
pub use store::{ApprovedTool, AuditFilter, AuditLog, LogEntry, PlanState, Verdict};
pub use suite::{Suite, UnknownSuite};
pub use worker::{WORKER_COMMAND, serve_call};
