//! What a person does with plans: look at, commit, reject and undo them.
//!
//! Invariant: a caller's [`Answer`](crate::model::Answer) never holds a plan's content. Only a
//! [`Preview`] does, and no server can ask for one.

mod commit;
mod own_view;
mod preview;
mod pruning;
mod standing;
#[cfg(feature = "serve")]
mod status;
mod undo;
mod wording;

pub(crate) use commit::{commit, preview_commit, reject};
pub(crate) use own_view::{own_plan, own_preview};
pub(crate) use preview::show;
pub use preview::{PlannedFile, Preview};
pub use pruning::Pruned;
pub(crate) use pruning::prune;
#[cfg(feature = "serve")]
pub(crate) use standing::settle_all;
pub(crate) use standing::{list, page};
#[cfg(feature = "serve")]
pub(crate) use status::{PlanStatus, status_for_caller};
pub(crate) use undo::{preview_undo, undo};
pub use wording::Purpose;
