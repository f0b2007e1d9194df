//! What a rule is handed.

use super::{CheckOptions, Kind};
use crate::{Project, ProjectFile};

/// One project under judgement.
pub(crate) struct Subject<'a> {
    pub(crate) project: &'a Project,
    /// What its entry file is.
    pub(crate) kind: Kind,
    pub(crate) options: &'a CheckOptions,
    /// Its files that no earlier project holds, with their indexes. A rule that does not depend on
    /// the importer looks only at these, so a shared module is walked once.
    pub(crate) new_files: Vec<(usize, &'a ProjectFile)>,
}
