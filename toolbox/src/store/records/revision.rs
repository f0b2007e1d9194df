//! A revision, and the journal that holds one while it is being made.
//!
//! The records borrow their bytes, so storing a large file does not copy it first.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustix::fs::RawMode;
use serde::{Deserialize, Serialize};
use synsema_runtime::internal::disk::Attributes;

use super::entry::SubjectRecord;
use super::{Result, pack, stored_path, unpack, whole_path};
use crate::model::{Bytes, Content, Difference, HexDigest, Revision, Subject};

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
    Link(OsString),
    OwnedFolder(Option<AttributesRecord>),
    OwnedFile(#[serde(borrow)] BytesRecord<'a>, Option<AttributesRecord>),
    FileTail(u64, #[serde(borrow)] BytesRecord<'a>),
    // Version 1 wrote these three in their place, with no owner and no chunks.
    Folder(Option<RawMode>),
    File(#[serde(with = "serde_bytes")] &'a [u8], Option<RawMode>),
    Tail(u64, #[serde(with = "serde_bytes")] &'a [u8]),
}

#[derive(Serialize, Deserialize)]
enum BytesRecord<'a> {
    Inline(#[serde(with = "serde_bytes")] &'a [u8]),
    Chunked { size: u64, chunks: Vec<HexDigest> },
}

#[derive(Serialize, Deserialize)]
struct AttributesRecord {
    mode: RawMode,
    owner: Option<(u32, u32)>,
}

pub(in crate::store) fn encode_revision(mut revision: Revision, toolbox: &Path) -> Result<Vec<u8>> {
    for difference in &mut revision.differences {
        difference.path = stored_path(&difference.path, toolbox);
    }
    pack(&RevisionRecord::from(&revision))
}

pub(in crate::store) fn decode_revision(bytes: &[u8], toolbox: &Path) -> Result<Revision> {
    let mut revision = Revision::from(unpack::<RevisionRecord>(bytes)?);
    for difference in &mut revision.differences {
        difference.path = whole_path(&difference.path, toolbox);
    }
    Ok(revision)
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
        let record = |Attributes { mode, owner }| AttributesRecord { mode, owner };
        match content {
            Content::Absent => Self::Absent,
            Content::Link(target) => Self::Link(target.clone()),
            Content::Folder(attributes) => Self::OwnedFolder(attributes.map(record)),
            Content::File(bytes, attributes) => {
                Self::OwnedFile(bytes.into(), attributes.map(record))
            }
            Content::Tail(offset, bytes) => Self::FileTail(*offset, bytes.into()),
        }
    }
}

impl From<ContentRecord<'_>> for Content {
    fn from(record: ContentRecord) -> Self {
        let owned = |AttributesRecord { mode, owner }| Attributes { mode, owner };
        let ownerless = |mode| Attributes { mode, owner: None };
        match record {
            ContentRecord::Absent => Self::Absent,
            ContentRecord::Link(target) => Self::Link(target),
            ContentRecord::OwnedFolder(attributes) => Self::Folder(attributes.map(owned)),
            ContentRecord::OwnedFile(bytes, attributes) => {
                Self::File(bytes.into(), attributes.map(owned))
            }
            ContentRecord::FileTail(offset, bytes) => Self::Tail(offset, bytes.into()),
            ContentRecord::Folder(mode) => Self::Folder(mode.map(ownerless)),
            ContentRecord::File(bytes, mode) => {
                Self::File(Bytes::Inline(bytes.to_vec()), mode.map(ownerless))
            }
            ContentRecord::Tail(offset, bytes) => Self::Tail(offset, Bytes::Inline(bytes.to_vec())),
        }
    }
}

impl<'a> From<&'a Bytes> for BytesRecord<'a> {
    fn from(bytes: &'a Bytes) -> Self {
        match bytes {
            Bytes::Inline(bytes) => Self::Inline(bytes),
            Bytes::Chunked { size, chunks } => {
                Self::Chunked { size: *size, chunks: chunks.clone() }
            }
        }
    }
}

impl From<BytesRecord<'_>> for Bytes {
    fn from(record: BytesRecord) -> Self {
        match record {
            BytesRecord::Inline(bytes) => Self::Inline(bytes.to_vec()),
            BytesRecord::Chunked { size, chunks } => Self::Chunked { size, chunks },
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
    fn a_revision_of_version_1_is_read_with_no_owner() {
        let inline = |text: &str| Bytes::Inline(text.into());
        let attributes = Attributes { mode: 0o644, owner: None };
        let step = |path: &str, old, new| Difference { path: path.into(), old, new };
        let steps = vec![
            step("/a", Content::Absent, Content::Folder(None)),
            step("/b", Content::Link("t".into()), Content::File(inline("hi"), Some(attributes))),
            step("/c", Content::Tail(7, inline("")), Content::Tail(7, inline("!"))),
        ];
        let revision = Revision { draft: "d".into(), differences: steps, is_reversal: true };
        assert_eq!(decode_revision(STORED, Path::new("/srv/tools")).unwrap(), revision);
    }
}
