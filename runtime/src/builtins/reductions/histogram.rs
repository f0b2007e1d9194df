//! Counting numbers in bins.
//!
//! Invariant: a number is placed by searching the edges that are reported, so the two agree however
//! the edges were rounded.

use super::sample::no_values;
use crate::builtins::Args;
use crate::error::Result;
use crate::ops::Number;
use crate::value::{List, Map, Value};

const DEFAULT_BINS: usize = 10;
const MAX_BINS: usize = 10_000_000;

pub(super) fn histogram(args: &Args) -> Result<Value> {
    let items = args.list(0)?;
    if items.is_empty() {
        return Err(no_values(args, items));
    }
    let values = floats(items).filter(|values| values.iter().all(|value| value.is_finite()));
    let values = values.ok_or_else(|| args.invalid(0, "must hold only finite numbers"))?;
    let edges = match args.get(1) {
        Value::Nothing => equal_edges(&values, DEFAULT_BINS),
        Value::List(edges) => floats(edges)
            .filter(|edges| edges.len() > 1 && edges.is_sorted_by(|left, right| left < right))
            .ok_or_else(|| args.invalid(1, "must hold two or more strictly rising numbers"))?,
        _ => match args.natural(1)? {
            bins @ 1..=MAX_BINS => equal_edges(&values, bins),
            _ => return Err(args.invalid(1, &format!("must be from 1 to {MAX_BINS}"))),
        },
    };
    let counts: List = counts(&values, &edges).into_iter().map(Value::from).collect();
    let edges: List = edges.into_iter().map(Value::from).collect();
    Ok(Map::from_iter([("counts", counts.into()), ("edges", edges.into())]).into())
}

fn floats(items: &[Value]) -> Option<Vec<f64>> {
    items.iter().map(|item| Number::of(item).map(Number::to_float)).collect()
}

fn equal_edges(values: &[f64], bins: usize) -> Vec<f64> {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let margin = if least == greatest { 0.5 } else { 0.0 };
    let first = least - margin;
    let last = greatest + margin;
    // Halves are exact, and the distance between them cannot overflow.
    let half_width = (last / 2.0 - first / 2.0) / bins as f64;
    (0..bins).map(|bin| (first / 2.0 + half_width * bin as f64) * 2.0).chain([last]).collect()
}

fn counts(values: &[f64], edges: &[f64]) -> Vec<usize> {
    let Some((last, starts)) = edges.split_last() else { return Vec::new() };
    let mut counts = vec![0; starts.len()];
    for value in values.iter().filter(|value| *value <= last) {
        let bin = starts.partition_point(|start| start <= value).checked_sub(1);
        if let Some(count) = bin.and_then(|bin| counts.get_mut(bin)) {
            *count += 1;
        }
    }
    counts
}
