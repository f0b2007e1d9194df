//! The audit entries that an actor may see.

use serde_json::Value;

use super::{Desk, DeskError, PAGE_SIZE};
use crate::model::{AuditFilter, Error, ListFilter, LogEntry, Page, Selection, user_id};
use crate::store::LoggedCall;

impl Desk {
    /// One page of calls, newest first, from before the entry of this number.
    pub fn calls(
        &self,
        filter: &ListFilter,
        before: Option<i64>,
    ) -> Result<Page<LoggedCall, i64>, DeskError> {
        self.require_approver()?;
        let scopes = self.rights.log_scopes();
        let selection = Selection { scopes, filter: filter.clone(), size: PAGE_SIZE };
        let mut page = self.admin.audit_log()?.calls(&selection, before)?;
        page.items.retain_mut(|call| self.keep_visible(call));
        Ok(page)
    }

    /// The call that begins at the entry of this number.
    pub fn call(&self, number: i64) -> Result<LoggedCall, DeskError> {
        self.require_approver()?;
        if let Some(mut call) = self.admin.audit_log()?.call(number)?
            && self.keep_visible(&mut call)
        {
            return Ok(call);
        }
        Err(DeskError::NotFound("call"))
    }

    /// Visits every entry that passes a filter, oldest first, until `visit` fails. It reads the whole log.
    pub fn export<E: From<Error>>(
        &self,
        filter: &ListFilter,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        let ListFilter { caller, tool, user } = filter.clone();
        let of_log = AuditFilter { caller, tool, ..AuditFilter::default() };
        self.admin.audit_log()?.list(&of_log, |entry| {
            let is_wanted = user.as_ref().is_none_or(|wanted| {
                user_id(entry.get("from")).is_some_and(|id| id.eq_ignore_ascii_case(wanted))
            });
            if is_wanted && self.may_see(&entry) { visit(entry) } else { Ok(()) }
        })
    }

    /// Drops the entries that the actor may not see, and tells whether they may see the call at all.
    fn keep_visible(&self, call: &mut LoggedCall) -> bool {
        call.rest.retain(|entry| self.may_see(entry));
        self.may_see(&call.head)
    }

    fn may_see(&self, entry: &LogEntry) -> bool {
        self.rights.oversees(entry.get("caller").and_then(Value::as_str).unwrap_or_default())
    }
}
