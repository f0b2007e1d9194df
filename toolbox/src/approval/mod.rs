//! Approving a toolbox, and telling whether the folder is still what was approved.
//!
//! Invariant: an approval is made from a [`Candidate`], which never reads the folder again, so what
//! is recorded is what was shown.

mod baseline;
mod candidate;
mod ceiling;
mod comparison;
mod compiled;
mod diff;
mod in_force;
mod index;
mod lampson;
mod line_ends;
mod notice;
mod policy_check;
mod reach;
mod refusal;
mod report;
mod review;
mod routes;
mod signed;
mod status;
mod wording;

pub use baseline::Base;
pub(crate) use candidate::Approver;
pub use candidate::{ApprovalOptions, Candidate};
pub use ceiling::describe_ceiling;
pub use comparison::Comparison;
pub(crate) use comparison::Contents;
pub use diff::DiffLine;
pub(crate) use diff::hunks;
pub(crate) use in_force::Approvals;
pub use index::PolicyBaseline;
pub(crate) use lampson::Lampson;
pub use lampson::lampson_tools_folder;
pub use notice::Notice;
pub use policy_check::PolicyCheck;
pub use reach::{CallerRoute, Holder, Place, PlaceKind, Reach, ToolReach, Touch};
pub use refusal::Refusal;
pub use report::{Escaped, Item, Report, ReportLine, Section, Tone};
pub use review::{Change, FileReview, Review, ToolReview};
pub(crate) use signed::Trust;
pub use status::{Status, ToolStatus};
pub(crate) use wording::tool_report;
