//! A revision, and the journal that holds one while it is being made.
//!
//! The records borrow their bytes, so storing a large file does not copy it first.

use std::ffi::OsString;
use std::path::PathBuf;

use rustix::fs::RawMode;
use serde::{Deserialize, Serialize};

use super::entry::SubjectRecord;
use super::{Result, pack, unpack};
use crate::model::{Content, Difference, Revision, Subject};

#[derive(Serialize, Deserialize)]
struct RevisionRecord<'a> {
    draft: String,
    #[serde(borrow)]
    steps: Vec<DifferenceRecord<'a>>,
    #[serde(default)]
    is_reversal: bool,
}

#[derive(Serialize, Deserialize)]
struct DifferenceRecord<'a> {
    path: PathBuf,
    #[serde(borrow)]
    old: ContentRecord<'a>,
    #[serde(borrow)]
    new: ContentRecord<'a>,
}

#[derive(Serialize, Deserialize)]
enum ContentRecord<'a> {
    Absent,
    Folder(Option<RawMode>),
    File(#[serde(with = "serde_bytes")] &'a [u8], Option<RawMode>),
    Link(OsString),
    Tail(u64, #[serde(with = "serde_bytes")] &'a [u8]),
}

pub(in crate::store) fn encode_revision(revision: &Revision) -> Result<Vec<u8>> {
    pack(&RevisionRecord::from(revision))
}

pub(in crate::store) fn decode_revision(bytes: &[u8]) -> Result<Revision> {
    Ok(unpack::<RevisionRecord>(bytes)?.into())
}

pub(in crate::store) fn encode_journal(subject: &Subject, revision: &Revision) -> Result<Vec<u8>> {
    pack(&(SubjectRecord::from(subject), RevisionRecord::from(revision)))
}

pub(in crate::store) fn decode_journal(bytes: &[u8]) -> Result<(Subject, Revision)> {
    let (subject, revision): (SubjectRecord, RevisionRecord) = unpack(bytes)?;
    Ok((subject.into(), revision.into()))
}

impl<'a> From<&'a Revision> for RevisionRecord<'a> {
    fn from(revision: &'a Revision) -> Self {
        let steps = revision.differences.iter().map(|Difference { path, old, new }| {
            DifferenceRecord { path: path.clone(), old: old.into(), new: new.into() }
        });
        Self {
            draft: revision.draft.clone(),
            steps: steps.collect(),
            is_reversal: revision.is_reversal,
        }
    }
}

impl From<RevisionRecord<'_>> for Revision {
    fn from(record: RevisionRecord) -> Self {
        let differences = record.steps.into_iter().map(|DifferenceRecord { path, old, new }| {
            Difference { path, old: old.into(), new: new.into() }
        });
        Self {
            draft: record.draft,
            differences: differences.collect(),
            is_reversal: record.is_reversal,
        }
    }
}

impl<'a> From<&'a Content> for ContentRecord<'a> {
    fn from(content: &'a Content) -> Self {
        match content {
            Content::Absent => Self::Absent,
            Content::Folder(mode) => Self::Folder(*mode),
            Content::File(bytes, mode) => Self::File(bytes, *mode),
            Content::Link(target) => Self::Link(target.clone()),
            Content::Tail(offset, bytes) => Self::Tail(*offset, bytes),
        }
    }
}

impl From<ContentRecord<'_>> for Content {
    fn from(record: ContentRecord) -> Self {
        match record {
            ContentRecord::Absent => Self::Absent,
            ContentRecord::Folder(mode) => Self::Folder(mode),
            ContentRecord::File(bytes, mode) => Self::File(bytes.to_vec(), mode),
            ContentRecord::Link(target) => Self::Link(target),
            ContentRecord::Tail(offset, bytes) => Self::Tail(offset, bytes.to_vec()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A revision with every kind of content, as 0.1.0 stores it.
    const STORED: &[u8] = b"\x83\xa5draft\xa1d\xa5steps\x93\
        \x83\xa4path\xa2/a\xa3old\xa6Absent\xa3new\x81\xa6Folder\xc0\
        \x83\xa4path\xa2/b\xa3old\x81\xa4Link\x81\xa4Unix\x91t\xa3new\x81\xa4File\x92\xc4\x02hi\xcd\x01\xa4\
        \x83\xa4path\xa2/c\xa3old\x81\xa4Tail\x92\x07\xc4\x00\xa3new\x81\xa4Tail\x92\x07\xc4\x01!\
        \xabis_reversal\xc3";

    #[test]
    fn the_stored_form_keeps_its_bytes() {
        let step = |path: &str, old, new| Difference { path: path.into(), old, new };
        let steps = vec![
            step("/a", Content::Absent, Content::Folder(None)),
            step("/b", Content::Link("t".into()), Content::File(b"hi".into(), Some(0o644))),
            step("/c", Content::Tail(7, Vec::new()), Content::Tail(7, b"!".into())),
        ];
        let revision = Revision { draft: "d".into(), differences: steps, is_reversal: true };
        assert_eq!(encode_revision(&revision).unwrap(), STORED);
        assert_eq!(decode_revision(STORED).unwrap(), revision);
    }
}
