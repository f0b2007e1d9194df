//! Comments such as `-- allow(unused-name)`, which silence a rule on one line.
//!
//! Invariant: a comment silences only notes and the rules of tidiness. Whoever writes a tool
//! writes its comments too, so no rule that protects the reviewer listens to them.

use foldhash::HashSet;
use synsema_grammar::line_ends;

use super::Finding;
use super::{
    deprecated, ignored_tag, implicit_result, length_field, lost_write, or_default, unfilled_hole,
    unreachable, unused_name,
};
use crate::{Rule, SourceFile};

const OPENING: &str = "-- allow";

static SILENCEABLE: [&Rule; 9] = [
    &deprecated::DEPRECATED,
    &unused_name::UNUSED_NAME,
    &unreachable::UNREACHABLE,
    &lost_write::LOST_WRITE,
    &implicit_result::IMPLICIT_RESULT,
    &or_default::OR_DEFAULT,
    &unfilled_hole::UNFILLED_HOLE,
    &length_field::LENGTH_FIELD,
    &ignored_tag::IGNORED_TAG,
];

/// Each line number, with the name of a rule that is silent there.
pub(super) struct Silences(HashSet<(u32, &'static str)>);

impl Silences {
    /// A comment after code speaks of its own line, and one that stands alone of the next.
    pub(super) fn of(source: &SourceFile) -> Self {
        let mut silenced = HashSet::default();
        if !source.text().contains(OPENING) {
            return Self(silenced);
        }
        let body = source.text().trim_start_matches('\u{feff}');
        for (number, line) in (1..).zip(line_ends::lines(body)) {
            let comment = line.trim_end().strip_suffix(')').and_then(|it| it.rsplit_once('('));
            let Some((start, names)) = comment else { continue };
            let Some(code) = start.strip_suffix(OPENING) else { continue };
            let target = number + u32::from(code.trim().is_empty());
            let is_named = |rule: &&&Rule| names.split(',').any(|name| name.trim() == rule.name);
            silenced.extend(SILENCEABLE.iter().filter(is_named).map(|rule| (target, rule.name)));
        }
        Self(silenced)
    }

    pub(super) fn apply(&self, source: &SourceFile, findings: &mut Vec<Finding>) {
        if !self.0.is_empty() {
            let line = |finding: &Finding| source.lines().position(finding.span.start).line;
            findings.retain(|finding| !self.0.contains(&(line(finding), finding.rule.name)));
        }
    }
}
