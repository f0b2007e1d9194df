//! The scopes of `file` and `db`: globs over the segments of a path.
//!
//! Invariant: only what a scope itself wrote can be a wildcard. A `*` in the working directory, in
//! `HOME` or in the path of a use is a plain character.

use super::footprint::{Footprint, Name};
use super::path::{Anchors, NormalPath};
use super::pattern::{Pattern, matches_sequence};

const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct PathPattern {
    /// Whether `segments` start at the root, as they do whenever the working directory is known.
    rooted: bool,
    /// How many `..` it starts with, if it was written as a relative path.
    climbs: Option<usize>,
    segments: Vec<Segment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Segment {
    One(Pattern),
    /// `**`.
    Any,
}

impl PathPattern {
    pub(super) fn parse(scope: &str, anchors: &Anchors) -> Self {
        let (start, segments) = anchors.split(scope);
        let mut pattern = Self::exact(&start, anchors);
        let mut written = 0_usize;
        for segment in segments {
            match segment {
                "" | "." => {}
                ".." if written == 0 => pattern.climb(),
                ".." => {
                    pattern.segments.pop();
                    written -= 1;
                }
                _ => {
                    pattern.segments.push(Segment::parse(segment));
                    written += 1;
                }
            }
        }
        pattern
    }

    /// The pattern that matches one path.
    pub(super) fn exact(path: &NormalPath, anchors: &Anchors) -> Self {
        let base = anchors.working_directory.as_ref().filter(|_| !path.is_absolute());
        let mut pattern = Self {
            rooted: path.is_absolute() || base.is_some(),
            climbs: (!path.is_absolute()).then_some(0),
            segments: base.into_iter().flat_map(NormalPath::segments).map(Segment::exact).collect(),
        };
        for segment in path.segments() {
            match segment {
                ".." => pattern.climb(),
                name => pattern.segments.push(Segment::exact(name)),
            }
        }
        pattern
    }

    /// Widens it to all that lies below, too.
    pub(super) fn and_below(mut self) -> Self {
        self.segments.push(Segment::Any);
        self
    }

    fn climb(&mut self) {
        self.segments.pop();
        self.climbs = self.climbs.map(|climbs| climbs + 1);
    }

    pub(super) fn covers(&self, other: &Self) -> bool {
        // No wildcard matches `..`, so a path cannot leave the scope and come back in by guessing
        // the names of the folders above it.
        let starts_within = match (self.climbs, other.climbs) {
            (Some(own), Some(others)) => others == own || (self.rooted && others < own),
            _ => true,
        };
        let wide = self.segments.iter();
        let narrow = other.segments.iter();
        starts_within
            && self.rooted == other.rooted
            && matches_sequence(wide, narrow, |w| **w == Segment::Any, |w, n| w.covers_one(n))
    }

    /// The same pattern, with the segments before its first wildcard replaced by where they lead.
    pub(super) fn resolved(
        &self,
        resolve: impl FnOnce(&NormalPath) -> Option<NormalPath>,
    ) -> Option<Self> {
        let fixed = self.fixed_path()?;
        let mut pattern = Self::exact(&resolve(&fixed)?, &Anchors::default());
        pattern.segments.extend(self.segments.iter().skip(fixed.segments().count()).cloned());
        Some(pattern)
    }

    /// The segments before its first wildcard, if they start at the root.
    pub(super) fn fixed_path(&self) -> Option<NormalPath> {
        let prefix: Vec<_> = self.segments.iter().map_while(Segment::name).collect();
        self.rooted.then(|| NormalPath::real("/").join(&prefix.join("/")))
    }

    /// It ends at the first `**`, since a footprint holds all that is below it.
    pub(super) fn footprint(&self) -> Footprint {
        let names = self.segments.iter().map_while(|segment| match segment {
            Segment::One(Pattern::Literal(name)) => Some(Name::literal(name)),
            Segment::One(Pattern::Glob(glob)) => Some(Name::glob(glob)),
            Segment::Any => None,
        });
        Footprint(names.collect())
    }

    pub(super) fn has_wildcard(&self) -> bool {
        self.segments.iter().any(|segment| segment.name().is_none())
    }
}

impl Segment {
    fn parse(text: &str) -> Self {
        if text == "**" { Self::Any } else { Self::One(Pattern::parse(fold_case(text))) }
    }

    fn exact(name: &str) -> Self {
        Self::One(Pattern::Literal(fold_case(name)))
    }

    /// The one name that it matches, unless it is a wildcard.
    fn name(&self) -> Option<&str> {
        match self {
            Self::One(Pattern::Literal(name)) => Some(name),
            _ => None,
        }
    }

    fn covers_one(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::One(wide), Self::One(Pattern::Literal(name))) => wide.matches(name),
            (Self::One(wide), Self::One(narrow)) => wide.is_any() || wide == narrow,
            _ => false,
        }
    }
}

fn fold_case(name: &str) -> String {
    if IGNORES_CASE { name.to_lowercase() } else { name.to_owned() }
}
