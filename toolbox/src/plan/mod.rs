//! What a person does with plans: look at, commit and undo them.
//!
//! Invariant: a caller's [`Answer`](crate::model::Answer) never holds a plan's content. Only a
//! [`Preview`] does, and no server can ask for one.

mod commit;
mod preview;
mod undo;
mod wording;

pub(crate) use commit::{commit, preview_commit};
pub(crate) use preview::show;
pub use preview::{PlannedFile, Preview};
pub(crate) use undo::{preview_undo, undo};
pub use wording::Purpose;

use crate::model::{PlanError, PlanId, StoredPlan};
use crate::store::Store;

fn find(store: &dyn Store, id: &PlanId) -> Result<StoredPlan, PlanError> {
    store.plan(id)?.ok_or_else(|| PlanError::Unknown(id.to_string()))
}
