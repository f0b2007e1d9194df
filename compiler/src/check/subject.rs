//! What a rule is handed.

use synsema_bytecode::capability::Anchors;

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

impl Subject<'_> {
    /// What its paths mean. A tool runs in its own folder, and a program wherever it is started.
    pub(super) fn anchors(&self) -> Anchors {
        let &Self { project, kind, options, .. } = self;
        match (kind, &options.working_directory) {
            (Kind::Tool, _) => options.anchors(&options.folder_of(project.entry().path())),
            (_, Some(folder)) => options.anchors(folder),
            (_, None) => Anchors::default(),
        }
    }
}
