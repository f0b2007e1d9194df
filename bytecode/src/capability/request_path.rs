//! The path of a request pattern, in which `*` is one segment and `**` the rest.
//!
//! Invariant: no wildcard matches a segment that a server could take for `.` or `..`, and `*` matches
//! none that a server could take for two.

use std::cmp::Ordering;
use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use super::RequestPatternError;

/// How often a segment may be percent-encoded. Each proxy on the way may decode it once more.
const MAX_ENCODINGS: usize = 3;

/// Servers on Windows take a backslash for a slash.
const SEPARATORS: [char; 2] = ['/', '\\'];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct RequestPath {
    segments: Vec<Segment>,
    /// Whether `**` follows them.
    takes_rest: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    /// Encoded as a parsed URL has it.
    Literal(String),
    Any,
}

impl RequestPath {
    /// Takes a text that starts with `/`.
    pub(super) fn parse(path: &str) -> Result<Self, RequestPatternError> {
        if path.contains(['?', '#']) {
            return Err(RequestPatternError::Query);
        }
        let (fixed, takes_rest) = match path.strip_suffix("/**") {
            Some(fixed) => (fixed, true),
            None => (path, false),
        };
        let segments = fixed.split('/').skip(1).map(Segment::parse).collect::<Result<_, _>>()?;
        Ok(Self { segments, takes_rest })
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        let Some(path) = path.strip_prefix('/') else { return false };
        let mut given = path.split('/');
        for segment in &self.segments {
            if !given.next().is_some_and(|text| segment.matches(text)) {
                return false;
            }
        }
        if self.takes_rest { given.all(stays_below) } else { given.next().is_none() }
    }

    /// Whether it matches every path that `other` does.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let is_long_enough = if self.takes_rest {
            other.segments.len() >= self.segments.len()
        } else {
            other.segments.len() == self.segments.len() && !other.takes_rest
        };
        let mut pairs = self.segments.iter().zip(&other.segments);
        is_long_enough && pairs.all(|(wide, narrow)| wide.covers(narrow))
    }

    /// Whether some path matches both.
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let can_be_as_long = match self.segments.len().cmp(&other.segments.len()) {
            Ordering::Less => self.takes_rest,
            Ordering::Equal => true,
            Ordering::Greater => other.takes_rest,
        };
        let mut pairs = self.segments.iter().zip(&other.segments);
        can_be_as_long && pairs.all(|(one, another)| one.covers(another) || another.covers(one))
    }
}

impl Segment {
    fn parse(text: &str) -> Result<Self, RequestPatternError> {
        if text == "*" {
            return Ok(Self::Any);
        }
        // Whoever writes `{id}` means a wildcard too.
        if text.contains(['*', '{', '}']) {
            return Err(RequestPatternError::Wildcard);
        }
        if text.contains('\\') || !stays_below(text) {
            return Err(RequestPatternError::DotSegment);
        }
        // The parser that encodes a request's path encodes this one, so the two compare as texts.
        let mut url = Url::parse("http://host").map_err(|_| RequestPatternError::Form)?;
        url.set_path(&format!("/{text}"));
        Ok(Self::Literal(url.path().trim_start_matches('/').to_owned()))
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Literal(literal) => literal == text,
            Self::Any => {
                decode(text).is_some_and(|name| !name.contains(SEPARATORS) && is_name(&name))
            }
        }
    }

    fn covers(&self, other: &Self) -> bool {
        match other {
            Self::Literal(text) => self.matches(text),
            Self::Any => *self == Self::Any,
        }
    }
}

/// Whether a segment leads no higher, however a server decodes and splits it.
fn stays_below(segment: &str) -> bool {
    decode(segment).is_some_and(|decoded| !decoded.split(SEPARATORS).any(is_dot_segment))
}

/// An empty segment names nothing: `/charges/` lists every charge.
fn is_name(segment: &str) -> bool {
    !stem(segment).is_empty() && !is_dot_segment(segment)
}

fn is_dot_segment(segment: &str) -> bool {
    matches!(stem(segment), "." | "..")
}

/// What some servers keep of a decoded segment. Java's drop its parameters, so `..;x` climbs.
fn stem(segment: &str) -> &str {
    segment.split([';', '?', '#', '\0']).next().unwrap_or_default().trim()
}

/// A segment with every layer of percent-encoding undone. `None` if there are too many layers, or if
/// it is not UTF-8, which some servers read loosely enough to find a dot in `%C0%AE`.
fn decode(segment: &str) -> Option<String> {
    let mut text = segment.to_owned();
    for _ in 0..=MAX_ENCODINGS {
        let decoded = percent_decode_str(&text).decode_utf8().ok()?;
        if decoded == text {
            return Some(text);
        }
        text = decoded.into_owned();
    }
    None
}

impl fmt::Display for RequestPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for segment in &self.segments {
            match segment {
                Segment::Literal(text) => write!(f, "/{text}")?,
                Segment::Any => f.write_str("/*")?,
            }
        }
        if self.takes_rest {
            f.write_str("/**")?;
        }
        Ok(())
    }
}
