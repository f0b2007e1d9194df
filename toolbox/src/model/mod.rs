//! The values that every other layer speaks in.
//!
//! Invariant: nothing here does I/O, and nothing here is a stored format. The store converts these
//! types to records of its own, so they are free to change.

mod actor;
mod answer;
mod approval;
mod audit;
mod clock;
mod environment;
mod error;
mod flow;
mod ids;
pub(crate) mod json;
mod listing;
mod mutex;
mod notice;
mod patience;
mod person;
mod plan;
mod rate;
mod request;
mod revision;
mod step;
mod trace;

pub use actor::{Actor, Identity};
pub use answer::{Answer, CallError, CallStatus, Output, PlanReceipt};
pub(crate) use approval::{Approval, Sources};
pub use approval::{ApprovedTool, SignedApproval, State};
pub use audit::{AuditFilter, LogEntry, Verdict};
pub(crate) use audit::{ChangeAction, EntryNumber, Event, EventKind, Subject};
pub use clock::Clock;
pub use environment::Environment;
pub use error::Error;
pub(crate) use error::Result;
pub use flow::PrivateRead;
pub(crate) use flow::{Conversation, FlowOutcome};
pub(crate) use ids::HexDigest;
pub use ids::PlanId;
pub use listing::{ListFilter, Page, PlanPosition};
pub(crate) use listing::{Order, Scope, Selection};
pub(crate) use mutex::lock;
pub(crate) use notice::{DueNotice, Readiness};
pub(crate) use patience::{Patience, Slot, Slots, WAIT_SLICE};
pub use person::Person;
pub use plan::{
    Plan, PlanError, PlanFilter, PlanProgress, PlanResult, PlanState, PlannedCall, PlannedStep,
};
pub(crate) use plan::{PlanHeading, Proposal, ReadSet, StoredPlan, Twin, shown_path};
pub(crate) use rate::{Counter, Rate, RateExceeded};
pub use request::Request;
pub(crate) use request::{CTX_VARIABLE, STORE_VARIABLE, user_id};
pub(crate) use revision::{Bytes, CHUNK_BYTES, Content, Difference, Revision};
pub(crate) use step::Replay;
pub use step::{StepPart, StepPartKind};
pub(crate) use trace::{Bar, Barred, Trace};
