//! The columns by which plans and calls are found.
//!
//! They repeat what the record says, and no hash covers them. So they only find a row: whoever
//! shows it must judge it by its record.

use crate::model::{PlanHeading, Subject, user_id};

/// PostgreSQL refuses a long key, and a model chooses the name of the tool that it is refused.
const MAX_CHARACTERS: usize = 200;

#[derive(Default)]
pub(in crate::store) struct Keys {
    pub(in crate::store) caller: Option<String>,
    pub(in crate::store) tool: Option<String>,
    pub(in crate::store) user: Option<String>,
}

impl Keys {
    pub(in crate::store) fn of_subject(subject: &Subject) -> Self {
        Self {
            caller: Some(name_key(&subject.caller)),
            tool: subject.tool.as_deref().map(name_key),
            user: user_id(subject.from.as_ref()).as_deref().map(user_key),
        }
    }

    /// A plan's user is that of its ctx, since its subject is under the caller's mask.
    pub(in crate::store) fn of_plan(heading: &PlanHeading) -> Self {
        let user = user_id(heading.call.ctx.get("from")).as_deref().map(user_key);
        Self { user, ..Self::of_subject(&heading.subject) }
    }
}

/// PostgreSQL's texts cannot hold a NUL, so a key ends there.
pub(in crate::store) fn name_key(name: &str) -> String {
    name.chars().take_while(|&character| character != '\0').take(MAX_CHARACTERS).collect()
}

/// A user's id may be an email address, in which letter case does not count.
pub(in crate::store) fn user_key(id: &str) -> String {
    name_key(id).to_ascii_lowercase()
}
