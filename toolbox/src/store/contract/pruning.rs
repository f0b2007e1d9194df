//! Verifying the log, before and after its oldest part is removed.

use super::*;
use crate::model::{LogEntry, Result};
use crate::store::Archive;

impl Archive for Vec<i64> {
    fn add(&mut self, entry: &LogEntry) -> Result<()> {
        self.extend(entry["seq"].as_i64());
        Ok(())
    }

    fn sync(&mut self) -> Result<()> {
        Ok(())
    }
}

fn each_used() -> Vec<TestStore> {
    each_kind().into_iter().inspect(|place| fill(&*place.open())).collect()
}

/// Entries 1 to 3 are pruned, 4 to 6 are kept, and 7 is the checkpoint.
fn each_pruned() -> Vec<TestStore> {
    let prune = |place: &TestStore| {
        place.advance_clock(SECOND);
        fill(&*place.open());
        let mut archived = Vec::new();
        assert_eq!(place.log().prune(place.clock().now(), &mut archived, &USER).unwrap(), 3);
        assert_eq!(archived, [1, 2, 3]);
    };
    each_used().into_iter().inspect(prune).collect()
}

#[test]
fn an_edited_or_missing_entry_is_found() {
    for (sql, verdict) in [
        ("UPDATE audit SET entry = replace(entry, 'c-1', 'c-9')", Verdict::Edited(2)),
        ("UPDATE audit SET hash = 'ab' WHERE seq = 3", Verdict::Edited(3)),
        ("DELETE FROM audit WHERE seq = 1", Verdict::Missing(1)),
        ("DELETE FROM audit WHERE seq = 2", Verdict::Missing(2)),
        ("INSERT INTO audit (seq, entry, hash) VALUES (0, '{}', '')", Verdict::Missing(1)),
        (
            "DELETE FROM audit WHERE seq = 2; UPDATE audit SET seq = 2 WHERE seq = 3",
            Verdict::Edited(2),
        ),
    ] {
        for place in each_used() {
            place.tamper(sql);
            assert_eq!(place.log().verify(None).unwrap(), verdict, "{sql}");
        }
    }
}

#[test]
fn an_earlier_hash_tells_a_longer_log_from_a_cut_one() {
    for place in each_used() {
        let earlier = last_hash(&place.log());
        place.open().revoke(Revocation::All, &USER).unwrap();
        assert!(matches!(place.log().verify(Some(&earlier)).unwrap(), Verdict::Intact { .. }));
        place.tamper("DELETE FROM audit WHERE seq > 2");
        assert_eq!(place.log().verify(Some(&earlier)).unwrap(), Verdict::CutOrRewritten);
    }
}

#[test]
fn a_pruned_log_verifies_from_its_checkpoint_and_can_be_pruned_again() {
    for place in each_pruned() {
        let log = place.log();
        assert!(matches!(log.verify(None).unwrap(), Verdict::Intact { entries: 4, .. }));
        assert_eq!(log.first_number().unwrap(), 4);

        let earlier = last_hash(&log);
        assert_eq!(log.prune(place.clock().now() + SECOND, &mut Vec::new(), &USER).unwrap(), 4);
        assert!(matches!(log.verify(Some(&earlier)).unwrap(), Verdict::Intact { entries: 1, .. }));
        assert_eq!(numbers(&log, &AuditFilter::default()), [8]);
    }
}

#[test]
fn a_pruned_log_that_is_edited_or_cut_further_does_not_verify() {
    for (sql, verdict) in [
        ("UPDATE audit SET entry = replace(entry, 'd1', 'd2') WHERE seq = 4", Verdict::Edited(4)),
        ("DELETE FROM audit WHERE seq = 4", Verdict::Missing(4)),
        ("DELETE FROM audit WHERE seq = 7", Verdict::Missing(1)),
    ] {
        for place in each_pruned() {
            place.tamper(sql);
            assert_eq!(place.log().verify(None).unwrap(), verdict, "{sql}");
        }
    }
}

#[test]
fn pruning_does_not_hide_an_edit() {
    for place in each_used() {
        place.tamper("UPDATE audit SET entry = replace(entry, 'c-1', 'c-9')");
        let pruned = place.log().prune(place.clock().now() + SECOND, &mut Vec::new(), &USER);
        assert!(matches!(pruned, Err(Error::LogNotIntact(2))));
        assert_eq!(place.log().verify(None).unwrap(), Verdict::Edited(2));
    }
}
