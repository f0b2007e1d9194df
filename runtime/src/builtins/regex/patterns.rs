//! Compiling patterns, and keeping them for their next use.
//!
//! Invariant: the cache is bounded in count and in bytes, so a program that makes up patterns without
//! end holds a bounded number of them.

use std::cell::RefCell;
use std::fmt::Display;
use std::rc::Rc;

use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, Look};

use crate::error::{Error, Result};
use crate::value::Text;

const MAX_COMPILED_MIB: usize = 10;
const MAX_CACHED_PATTERNS: usize = 1024;
const MAX_CACHED_BYTES: usize = 32 << 20;

/// How much of a text a pattern must match.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    Whole,
    Anywhere,
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

pub(super) fn compiled(pattern: Text, extent: Extent) -> Result<Rc<Regex>> {
    CACHE.with_borrow_mut(|cache| cache.get(pattern, extent))
}

#[derive(Default)]
struct Cache {
    patterns: HashMap<(Text, Extent), Rc<Regex>>,
    bytes: usize,
}

impl Cache {
    fn get(&mut self, pattern: Text, extent: Extent) -> Result<Rc<Regex>> {
        let key = (pattern, extent);
        if let Some(regex) = self.patterns.get(&key) {
            return Ok(Rc::clone(regex));
        }
        let regex = Rc::new(compile(&key.0, extent)?);
        let bytes = key.0.len() + regex.memory_usage();
        // Starting afresh costs each pattern still in use one compilation, and a hit no bookkeeping.
        if self.patterns.len() == MAX_CACHED_PATTERNS || self.bytes + bytes > MAX_CACHED_BYTES {
            *self = Self::default();
        }
        self.bytes += bytes;
        self.patterns.insert(key, Rc::clone(&regex));
        Ok(regex)
    }
}

/// Anchors go around the parsed pattern. Around its text, `x)(y` would pass for valid, and a final
/// comment would swallow the anchor.
fn compile(pattern: &str, extent: Extent) -> Result<Regex> {
    let parsed = regex_syntax::parse(pattern).map_err(|error| match error {
        regex_syntax::Error::Parse(error) => invalid(error.kind()),
        regex_syntax::Error::Translate(error) => invalid(error.kind()),
        other => invalid(other),
    })?;
    let parsed = match extent {
        Extent::Whole => Hir::concat(vec![Hir::look(Look::Start), parsed, Hir::look(Look::End)]),
        Extent::Anywhere => parsed,
    };
    let config = Regex::config().nfa_size_limit(Some(MAX_COMPILED_MIB << 20));
    Regex::builder().configure(config).build_from_hir(&parsed).map_err(|error| {
        match error.size_limit() {
            Some(_) => invalid(format_args!("it compiles to more than {MAX_COMPILED_MIB} MiB")),
            None => invalid(error),
        }
    })
}

fn invalid(reason: impl Display) -> Error {
    Error::new(format!("invalid regex pattern: {reason}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_compiled_once_for_each_extent() {
        let mut cache = Cache::default();
        let mut get = |extent| cache.get("a+".into(), extent).unwrap();
        let whole = get(Extent::Whole);
        let anywhere = get(Extent::Anywhere);
        assert!(Rc::ptr_eq(&whole, &get(Extent::Whole)));
        assert!(anywhere.is_match("ba") && !whole.is_match("ba"));
    }

    #[test]
    fn the_cache_does_not_grow_without_end() {
        let mut cache = Cache::default();
        for number in 0..=MAX_CACHED_PATTERNS {
            cache.get(number.to_string().into(), Extent::Anywhere).unwrap();
        }
        assert!(cache.patterns.len() <= MAX_CACHED_PATTERNS);
    }
}
