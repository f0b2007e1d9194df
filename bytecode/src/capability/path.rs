//! Paths, normalised as text.
//!
//! Invariant: a [`NormalPath`] is never normalised again. A folder that is really called `~`, or a
//! name that really holds `\`, would turn into another path.

use std::fmt;

/// What relative paths and `~` stand for. By default both are unknown, as they are to a checker:
/// a relative path is then compared only with another, and `~` is an ordinary name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Anchors {
    pub(super) working_directory: Option<NormalPath>,
    home: Option<NormalPath>,
}

impl Anchors {
    /// Takes the absolute working directory, and `HOME` if it is set.
    pub fn new(working_directory: &str, home: Option<&str>) -> Self {
        Self {
            working_directory: Some(NormalPath::real(working_directory)),
            home: home.filter(|home| !home.is_empty()).map(NormalPath::real),
        }
    }

    /// Splits what a program wrote into the folder that it starts from and its segments.
    pub(super) fn split<'a>(
        &self,
        written: &'a str,
    ) -> (NormalPath, impl Iterator<Item = &'a str>) {
        const SEPARATORS: [char; 2] = ['/', '\\'];
        let mut segments = written.split(SEPARATORS).peekable();
        let start = match &self.home {
            Some(home) if segments.next_if_eq(&"~").is_some() => home.clone(),
            _ => NormalPath::start(written.starts_with(SEPARATORS)),
        };
        (start, segments)
    }
}

/// A path with `/` between its segments, none empty or `.`, and `..` only at the start.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NormalPath(String);

impl NormalPath {
    /// Normalises a path that a program gave.
    pub fn new(written: &str, anchors: &Anchors) -> Self {
        let (start, segments) = anchors.split(written);
        segments.fold(start, Self::step)
    }

    /// Takes a path that the system gave, in which `~` and `\` are plain characters.
    pub fn real(path: &str) -> Self {
        path.split('/').fold(Self::start(path.starts_with('/')), Self::step)
    }

    /// The path as text; `.` for the working directory.
    pub fn as_str(&self) -> &str {
        if self.0.is_empty() { "." } else { &self.0 }
    }

    /// Whether it starts at the root.
    pub fn is_absolute(&self) -> bool {
        self.0.starts_with('/')
    }

    /// Its segments, a leading `..` included.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> + Clone {
        self.0.split('/').filter(|segment| !segment.is_empty())
    }

    /// The path of something below this one, named as the system names it.
    pub fn join(&self, below: &str) -> Self {
        below.split('/').fold(self.clone(), Self::step)
    }

    fn start(absolute: bool) -> Self {
        Self(if absolute { "/" } else { "" }.to_owned())
    }

    fn step(mut self, segment: &str) -> Self {
        match segment {
            "" | "." => {}
            ".." if self.is_absolute()
                || self.segments().next_back().is_some_and(|last| last != "..") =>
            {
                let root = usize::from(self.is_absolute());
                self.0.truncate(self.0.rfind('/').unwrap_or(0).max(root));
            }
            _ => {
                if !self.0.is_empty() && !self.0.ends_with('/') {
                    self.0.push('/');
                }
                self.0.push_str(segment);
            }
        }
        self
    }
}

impl fmt::Display for NormalPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
