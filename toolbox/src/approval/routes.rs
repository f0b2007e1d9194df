//! The routes of each caller, for the review and for `check`.

use crate::folder::{Snapshot, Tool};
use crate::policy::{self, Policy, Route};

#[derive(Debug)]
pub(super) struct CallerRoutes {
    pub(super) caller: String,
    pub(super) routes: Vec<Route>,
    /// The line of the policy that would guard them all, unless they are guarded.
    pub(super) remedy: Option<String>,
}

/// Those of the callers that have any.
pub(super) fn of_callers(
    snapshot: &Snapshot,
    tools: &[Tool],
    policy: Option<&Policy>,
) -> Vec<CallerRoutes> {
    let sound = tools.iter().filter(|tool| !tool.is_broken());
    let manifests: Vec<_> = sound.filter_map(|tool| tool.manifest.as_ref()).collect();
    let anchors = snapshot.anchors();

    let mut found = Vec::new();
    for caller in policy.iter().flat_map(|policy| &policy.callers) {
        let routes = policy::routes(caller, &manifests, &anchors);
        if routes.is_empty() {
            continue;
        }
        let is_guarded = routes.iter().all(|route| route.is_guarded);
        let remedy = if is_guarded { None } else { Some(Route::guarding_line(caller, &routes)) };
        found.push(CallerRoutes { caller: caller.name.clone(), routes, remedy });
    }
    found
}
