//! What has become of a plan, as a list of the things that happened to it.

use serde::{Deserialize, Serialize};

use super::{Result, pack, unpack};
use crate::model::{Output, PlanProgress, PlanResult};

#[derive(Serialize, Deserialize)]
pub(in crate::store) enum Progress {
    DecidedBy(String),
    /// The commit of file writes alone was taken back, so the plan is undecided again.
    Reopened,
    Reason(String),
    StepBegun(String),
    Done {
        output: Option<String>,
        is_json: bool,
        read_outside_data: bool,
    },
    Failed {
        error: String,
        read_outside_data: bool,
    },
    UndoAskedBy(String),
}

impl From<&PlanResult> for Progress {
    fn from(result: &PlanResult) -> Self {
        let read_outside_data = result.read_outside_data;
        match &result.error {
            Some(error) => Self::Failed { error: error.clone(), read_outside_data },
            None => Self::Done {
                output: result.output.as_ref().map(|output| output.text().to_owned()),
                is_json: matches!(result.output, Some(Output::Json(_))),
                read_outside_data,
            },
        }
    }
}

impl Progress {
    pub(in crate::store) fn add_to(self, progress: &mut PlanProgress) {
        match self {
            Self::DecidedBy(actor) => progress.actor = Some(actor),
            Self::Reopened => progress.actor = None,
            Self::Reason(reason) => progress.reason = Some(reason),
            Self::StepBegun(step) => progress.steps.push(step),
            Self::Done { output, is_json, read_outside_data } => {
                let output = output.map(if is_json { Output::Json } else { Output::Text });
                progress.result =
                    Some(PlanResult { read_outside_data, ..PlanResult::done(output) });
            }
            Self::Failed { error, read_outside_data } => {
                progress.result =
                    Some(PlanResult { read_outside_data, ..PlanResult::failed(error) });
            }
            Self::UndoAskedBy(actor) => progress.undone_by = Some(actor),
        }
    }
}

pub(in crate::store) fn encode_progress(progress: &Progress) -> Result<Vec<u8>> {
    pack(progress)
}

pub(in crate::store) fn decode_progress(bytes: &[u8]) -> Result<Progress> {
    unpack(bytes)
}
