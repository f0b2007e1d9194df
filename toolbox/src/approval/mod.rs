//! Approving a toolbox, and telling whether the folder is still what was approved.
//!
//! Invariant: an approval is made from a [`Candidate`], which never reads the folder again, so what
//! is recorded is what was shown.

mod candidate;
mod ceiling;
mod compiled;
mod diff;
mod in_force;
mod lampson;
mod line_ends;
mod notice;
mod refusal;
mod report;
mod review;
mod status;
mod wording;

pub use candidate::Candidate;
pub use ceiling::describe_ceiling;
pub use diff::DiffLine;
pub(crate) use diff::hunks;
pub(crate) use in_force::approval_for;
pub(crate) use lampson::Lampson;
pub use lampson::lampson_tools_folder;
pub use notice::Notice;
pub(crate) use notice::require_approval;
pub use refusal::Refusal;
pub use report::{Escaped, Item, Report, ReportLine, Section, Tone};
pub use review::{Change, FileReview, Review, ToolReview};
pub use status::{Status, ToolStatus};
