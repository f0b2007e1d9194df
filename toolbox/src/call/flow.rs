//! What a call may know of private data.
//!
//! Invariant: a read is in the store before the worker has leave to make it, and the store is asked afresh at
//! each way out. So of two calls at once, on any replicas, the later way out sees the earlier read.

use serde_json::Value;
use synsema_runtime::internal::PrivateUse;

use super::admission::Admitted;
use super::{Commit, Context, arguments};
use crate::model::{CallError, Conversation, PrivateRead, Request};
use crate::redact::Redactor;
use crate::store::Store;

/// A model may choose a path, and an index has room for only so much of one.
const MAX_PLACE_CHARACTERS: usize = 400;

/// One call's part in its conversation.
pub(super) struct Flow<'a> {
    store: &'a dyn Store,
    tool: &'a str,
    /// There is none unless the caller has `private`.
    conversation: Option<Conversation>,
    commit: Option<&'a Commit<'a>>,
    /// They are the only way in for what other calls have read.
    has_arguments: bool,
    /// What this run has read itself.
    own_read: Option<String>,
    /// How many ways out this run has asked about and been let through.
    free_ways_out: u64,
}

impl<'a> Flow<'a> {
    pub(super) fn new(
        context: &'a Context,
        request: &'a Request,
        tool: &Admitted,
        commit: Option<&'a Commit>,
    ) -> Result<Self, CallError> {
        let mut conversation = None;
        if tool.caller.has_private_data() {
            let ctx = Value::from(arguments::parse_object("ctx", &request.ctx)?);
            conversation = Some(Conversation::new(&tool.caller.name, &ctx));
        }
        Ok(Self {
            store: &*context.store,
            tool: &request.tool,
            conversation,
            commit,
            has_arguments: tool.arguments.as_object().is_none_or(|given| !given.is_empty()),
            own_read: None,
            free_ways_out: 0,
        })
    }

    pub(super) fn conversation(&self) -> Option<&Conversation> {
        self.conversation.as_ref()
    }

    pub(super) fn free_ways_out(&self) -> u64 {
        self.free_ways_out
    }

    /// Forgets a run that is about to be made again. What it read stays in the store.
    pub(super) fn restart(&mut self) {
        self.own_read = None;
        self.free_ways_out = 0;
    }

    pub(super) fn note_read(
        &mut self,
        used: &PrivateUse,
        redactor: &Redactor,
    ) -> Result<(), CallError> {
        let Some(conversation) = &self.conversation else { return Ok(()) };
        // A path may hold a masked value that is not known yet, and a rule holds none.
        let what = if redactor.mask.is_active() { &used.rule } else { &used.text };
        let what = format!("{:.MAX_PLACE_CHARACTERS$}", redactor.text(what));
        self.store.add_holding(conversation, &what, self.tool)?;
        self.own_read = Some(what);
        Ok(())
    }

    /// The private data that this run could be carrying now. If there is none, it may send anywhere.
    pub(super) fn carried(&self) -> Result<Vec<PrivateRead>, CallError> {
        let Some(conversation) = &self.conversation else { return Ok(Vec::new()) };
        if !self.has_arguments && self.own_read.is_none() {
            return Ok(Vec::new());
        }
        let mut reads = self.store.holdings(conversation)?;
        // Pruning makes the store forget, and takes nothing out of a plan or a running worker.
        if reads.is_empty()
            && let Some(commit) = self.commit
        {
            reads = commit.private_reads.to_vec();
        }
        if reads.is_empty()
            && let Some(what) = &self.own_read
        {
            self.store.add_holding(conversation, what, self.tool)?;
            reads = self.store.holdings(conversation)?;
        }
        Ok(reads)
    }

    /// As [`Self::carried`], for a way out that the worker asks about. `is_first` is whether the run has
    /// yet to take a step.
    pub(super) fn carried_by_question(
        &mut self,
        is_first: bool,
    ) -> Result<Vec<PrivateRead>, CallError> {
        // A commit repeats what its preview was let through: the arguments are older than any private read.
        let is_repeat = is_first
            && self.own_read.is_none()
            && self.commit.is_some_and(|commit| self.free_ways_out < commit.proposal.free_ways_out);
        let reads = if is_repeat { Vec::new() } else { self.carried()? };
        if reads.is_empty() {
            self.free_ways_out += 1;
        }
        Ok(reads)
    }
}
