//! A bound on the attributes of one tag, which both parsers compare each with each.
//!
//! Invariant: no tag is undercounted. Only a parser knows which `<` opens a tag, so all are taken
//! to, and followed together: of those that are in the same place, the fullest stands for the rest.

const MAX_ATTRIBUTES: usize = 4096;

/// Follows markup that arrives in pieces.
#[derive(Default)]
pub(super) struct AttributeCount {
    /// Where each tag that may be open has got to, and its attributes so far.
    tags: Vec<(Place, usize)>,
}

/// The states of HTML's tokenizer inside a tag. XML's tags are a part of what it takes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Opening,
    TagName,
    BeforeName,
    Name,
    AfterName,
    BeforeValue,
    BareValue,
    Quoted(u8),
}

impl AttributeCount {
    pub(super) fn read(&mut self, markup: &str) -> Result<(), String> {
        for byte in markup.bytes() {
            self.tags.retain_mut(|(place, count)| {
                let Some(next) = place.after(byte) else { return false };
                *count += usize::from(next == Place::Name && *place != Place::Name);
                *place = next;
                true
            });
            if self.tags.iter().any(|&(_, count)| count > MAX_ATTRIBUTES) {
                return Err(format!("a tag has over {MAX_ATTRIBUTES} attributes"));
            }
            if byte == b'<' {
                self.tags.sort_unstable_by(|left, right| right.cmp(left));
                self.tags.dedup_by_key(|&mut (place, _)| place);
                self.tags.push((Place::Opening, 0));
            }
        }
        Ok(())
    }
}

impl Place {
    /// Where a byte leads; `None` is out of the tag.
    fn after(self, byte: u8) -> Option<Self> {
        let is_space = byte.is_ascii_whitespace();
        Some(match (self, byte) {
            (Self::Quoted(quote), _) if byte == quote => Self::BeforeName,
            (Self::Quoted(_), _) | (Self::Opening, b'/') => self,
            (_, b'>') | (Self::Opening, b'!' | b'?') => return None,
            (Self::Opening, _) if is_space => return None,
            (Self::Opening, _) => Self::TagName,
            (Self::BeforeValue, b'"' | b'\'') => Self::Quoted(byte),
            (Self::BeforeValue, _) if is_space => self,
            (Self::Name | Self::AfterName, _) if is_space => Self::AfterName,
            _ if is_space => Self::BeforeName,
            (Self::BeforeValue | Self::BareValue, _) => Self::BareValue,
            (_, b'/') => Self::BeforeName,
            (Self::TagName, _) => self,
            (Self::Name | Self::AfterName, b'=') => Self::BeforeValue,
            (Self::BeforeName | Self::Name | Self::AfterName, _) => Self::Name,
        })
    }
}
