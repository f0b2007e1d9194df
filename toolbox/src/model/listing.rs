//! Asking for one page of plans or of calls.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

/// What a person narrows a list by. An item must meet every condition that is set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListFilter {
    /// The caller.
    pub caller: Option<String>,
    /// The tool's name.
    pub tool: Option<String>,
    /// The `id` in the `from` of the call's ctx, in any letter case.
    pub user: Option<String>,
}

/// One page of a list.
#[derive(Debug)]
pub struct Page<T, Position> {
    /// In the list's order.
    pub items: Vec<T>,
    /// Where the next page starts, if there may be one.
    pub next: Option<Position>,
}

/// The part of a store that a list is drawn from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// With none, it is that of every caller.
    pub(crate) scopes: Option<Vec<Scope>>,
    pub(crate) filter: ListFilter,
    /// The most items on a page.
    pub(crate) size: usize,
}

/// All that is one caller's, or only one of its users'.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scope {
    pub(crate) caller: String,
    pub(crate) user: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    OldestFirst,
    NewestFirst,
}

/// A plan's place among all plans. It stays good when that plan is decided or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlanPosition {
    /// In seconds since 1970.
    pub(crate) made: i64,
    /// It orders the plans of one second.
    pub(crate) row: i64,
}

impl fmt::Display for PlanPosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.made, self.row)
    }
}

impl FromStr for PlanPosition {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (made, row) = text.split_once('.').unwrap_or_default();
        Ok(Self { made: made.parse()?, row: row.parse()? })
    }
}
