//! Applying the fixes that need no person's choice.
//!
//! Invariant: only [`Safety::Safe`] fixes are applied, to a file that parses and that still parses
//! afterwards. Every byte outside their edits is kept.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Diagnostic, Edit, Fix, Safety};
use crate::SourceFile;

/// One file, before and after its safe fixes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Repair {
    /// The source that was checked.
    pub before: Arc<SourceFile>,
    /// What should replace it.
    pub after: Arc<SourceFile>,
    /// How many findings that removes.
    pub fixed: usize,
}

/// The files that safe fixes change. A fix that touches an earlier one is left out, so check the
/// result and ask again until nothing is left.
pub fn repairs(diagnostics: &[Diagnostic]) -> Vec<Repair> {
    let mut drafts = Vec::new();
    let mut indexes = HashMap::default();
    for fix in diagnostics.iter().filter_map(Diagnostic::safe_fix) {
        let Some(source) = fix.edits.first().map(|edit| &edit.place.source) else { continue };
        let index = *indexes.entry(Arc::as_ptr(source)).or_insert_with(|| {
            drafts.push(Draft { source, edits: BTreeMap::new(), fixed: 0 });
            drafts.len() - 1
        });
        if let Some(draft) = drafts.get_mut(index) {
            draft.take(fix);
        }
    }
    drafts.into_iter().filter_map(Draft::finish).collect()
}

impl Diagnostic {
    /// The best fix that may be applied without a person's choice.
    pub fn safe_fix(&self) -> Option<&Fix> {
        self.fixes.iter().find(|fix| fix.safety == Safety::Safe)
    }
}

struct Draft<'a> {
    source: &'a Arc<SourceFile>,
    /// By where they start and end. They do not overlap.
    edits: BTreeMap<(u32, u32), &'a Edit>,
    fixed: usize,
}

impl<'a> Draft<'a> {
    fn take(&mut self, fix: &'a Fix) {
        if fix.edits.iter().all(|edit| self.has_room_for(edit)) {
            let keyed = |edit: &'a Edit| ((edit.place.span.start, edit.place.span.end), edit);
            self.edits.extend(fix.edits.iter().map(keyed));
            self.fixed += 1;
        }
    }

    /// Files are replaced one at a time, so a fix that spans two could end up half applied.
    fn has_room_for(&self, edit: &Edit) -> bool {
        let start = edit.place.span.start;
        let end = edit.place.span.end;
        let previous = self.edits.range(..(end, 0)).next_back();
        Arc::ptr_eq(self.source, &edit.place.source)
            && previous.is_none_or(|(&(_, previous_end), _)| previous_end <= start)
            && !self.edits.contains_key(&(start, end))
    }

    fn finish(self) -> Option<Repair> {
        let new = Edit::apply_all(self.source, self.edits.into_values());
        if new == self.source.text() || !self.source.faults().is_empty() {
            return None;
        }
        let after = Arc::new(SourceFile::new(new.into_bytes()));
        let before = Arc::clone(self.source);
        after.faults().is_empty().then_some(Repair { before, after, fixed: self.fixed })
    }
}

#[cfg(test)]
mod tests {
    use synsema_grammar::ast::Span;

    use super::*;
    use crate::Place;
    use crate::project::SYNTAX;

    /// The text after one fix for each `(start, end, replacement)`.
    fn repaired(text: &str, safety: Safety, edits: &[(u32, u32, &str)]) -> Option<String> {
        let source = Arc::new(SourceFile::new(text.into()));
        let finding = |&(start, end, text): &(u32, u32, &str)| {
            let span = Span { start, end };
            let place = Place { path: "a.syn".into(), source: Arc::clone(&source), span };
            let fix = Fix::new(safety, "edit", [Edit::replace(place.clone(), text)]);
            Diagnostic::new(&SYNTAX, place, "wrong").fix(fix)
        };
        let findings: Vec<_> = edits.iter().map(finding).collect();
        repairs(&findings).pop().map(|repair| repair.after.text().to_owned())
    }

    #[test]
    fn only_safe_fixes_are_applied() {
        let results = [Safety::Safe, Safety::Guess, Safety::Widens]
            .map(|safety| repaired("f(a)", safety, &[(2, 3, "b")]));
        assert_eq!(results, [Some("f(b)".to_owned()), None, None]);
    }

    #[test]
    fn neighbours_are_applied_together_and_an_overlap_waits() {
        let edits = [(4, 6, "y"), (2, 4, "x"), (3, 5, "overlap"), (5, 5, "inside")];
        assert_eq!(repaired("f(abcd)", Safety::Safe, &edits).unwrap(), "f(xy)");
    }

    #[test]
    fn a_file_must_parse_before_and_after() {
        assert_eq!(repaired("f(a)", Safety::Safe, &[(3, 4, "")]), None);
        assert_eq!(repaired("f(a", Safety::Safe, &[(3, 3, ")")]), None);
    }
}
