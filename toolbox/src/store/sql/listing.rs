//! Finding one page of plans or of calls.
//!
//! Invariant: each statement reads one range of one index, and at most a page of it. Every index starts with
//! the caller, so the cost grows with the number of callers, and not with the number of rows.

use super::{Fault, Session, Value, plans};
use crate::model::{
    EntryNumber, Order, Page, PlanId, PlanPosition, PlanState, Scope, Selection, StoredPlan,
};
use crate::store::records::{StateRecord, name_key, user_key};

/// The rows of one caller that pass a filter, as the start of a `WHERE` clause and its values.
struct Range {
    condition: String,
    keys: Vec<String>,
}

impl Range {
    /// There is none if the filter rules the whole scope out.
    fn new(scope: &Scope, Selection { filter, .. }: &Selection) -> Option<Self> {
        let caller = name_key(&scope.caller);
        if filter.caller.as_deref().is_some_and(|wanted| name_key(wanted) != caller) {
            return None;
        }
        let own_user = scope.user.as_deref().map(user_key);
        let wanted_user = filter.user.as_deref().map(user_key);
        if own_user.is_some() && wanted_user.is_some() && own_user != wanted_user {
            return None;
        }

        let mut range = Self { condition: "caller = ?1".to_owned(), keys: vec![caller] };
        range.narrow("tool", filter.tool.as_deref().map(name_key));
        range.narrow("user_id", own_user.or(wanted_user));
        Some(range)
    }

    fn narrow(&mut self, column: &str, key: Option<String>) {
        if let Some(key) = key {
            self.keys.push(key);
            self.condition.push_str(&format!(" AND {column} = ?{}", self.keys.len()));
        }
    }

    /// The places of the values that follow the keys.
    fn further_places<const N: usize>(&self) -> [String; N] {
        std::array::from_fn(|offset| format!("?{}", self.keys.len() + offset + 1))
    }

    fn values_with<'a>(&'a self, further: &[Value<'a>]) -> Vec<Value<'a>> {
        let keys = self.keys.iter().map(|key| Value::from(key.as_str()));
        keys.chain(further.iter().cloned()).collect()
    }
}

fn ranges(session: &dyn Session, table: &str, selection: &Selection) -> Result<Vec<Range>, Fault> {
    let scopes = match &selection.scopes {
        Some(scopes) => scopes.clone(),
        None => every_caller(session, table)?,
    };
    Ok(scopes.iter().filter_map(|scope| Range::new(scope, selection)).collect())
}

/// It hops from one caller to the next in the index, where `DISTINCT` would read all of it.
fn every_caller(session: &dyn Session, table: &str) -> Result<Vec<Scope>, Fault> {
    let first = format!("SELECT caller FROM {table} WHERE caller >= '' ORDER BY caller LIMIT 1");
    let next = format!("SELECT caller FROM {table} WHERE caller > ?1 ORDER BY caller LIMIT 1");
    let mut scopes = Vec::new();
    let mut found = session.query_one(&first, &[])?;
    while let Some(row) = found {
        let caller = row.text(0)?;
        found = session.query_one(&next, values![caller])?;
        scopes.push(Scope { caller: caller.to_owned(), user: None });
    }
    Ok(scopes)
}

/// The numbers of the entries that begin a call or stand alone, newest first.
pub(super) fn select_heads(
    session: &dyn Session,
    selection: &Selection,
    before: Option<EntryNumber>,
) -> Result<Page<EntryNumber, EntryNumber>, Fault> {
    let limit = selection.size + 1;
    let mut numbers = Vec::new();
    for range in ranges(session, "audit", selection)? {
        let [end] = range.further_places();
        let query = format!(
            "SELECT head_seq FROM audit WHERE {} AND head_seq < {end} ORDER BY head_seq DESC LIMIT {limit}",
            range.condition
        );
        let values = range.values_with(values![before.unwrap_or(EntryNumber::MAX)]);
        for row in session.query(&query, &values)? {
            numbers.push(row.integer(0)?);
        }
    }
    numbers.sort_unstable_by(|one, other| other.cmp(one));
    numbers.dedup();
    let next = cut_to_page(&mut numbers, selection.size).copied();
    Ok(Page { items: numbers, next })
}

pub(super) fn select_plans(
    session: &dyn Session,
    selection: &Selection,
    states: &[PlanState],
    order: Order,
    beyond: Option<PlanPosition>,
) -> Result<Page<StoredPlan, PlanPosition>, Fault> {
    let last_expired = plans::last_expired(session)?;
    let spans: Vec<_> = states.iter().flat_map(|&state| spans_of(state, last_expired)).collect();
    let mut found = Vec::new();
    for range in ranges(session, "plans", selection)? {
        for span in &spans {
            found.extend(select_positions(session, &range, span, order, beyond, selection.size)?);
        }
    }
    found.sort_unstable_by_key(|(position, _)| *position);
    // A person's own plans may also be those of a caller that they oversee.
    found.dedup();
    if order == Order::NewestFirst {
        found.reverse();
    }

    let next = cut_to_page(&mut found, selection.size).map(|(position, _)| *position);
    let ids: Vec<_> = found.into_iter().map(|(_, id)| id).collect();
    Ok(Page { items: plans::select_many(session, &ids)?, next })
}

/// The plans that are stored in one state, and were made from `first` to `last`.
struct Span {
    state: StateRecord,
    first: i64,
    last: i64,
}

fn spans_of(state: PlanState, last_expired: i64) -> Vec<Span> {
    let whole = |state| Span { state, first: 0, last: i64::MAX };
    match state {
        PlanState::Pending => vec![Span { first: last_expired + 1, ..whole(StateRecord::Pending) }],
        PlanState::Expired => vec![
            Span { last: last_expired, ..whole(StateRecord::Pending) },
            whole(StateRecord::Expired),
        ],
        PlanState::Stale => vec![whole(StateRecord::Stale)],
        PlanState::Rejected => vec![whole(StateRecord::Rejected)],
        PlanState::Committing => vec![whole(StateRecord::Committing)],
        PlanState::Committed => vec![whole(StateRecord::Committed)],
        PlanState::Failed => vec![whole(StateRecord::Failed)],
        PlanState::Applied => vec![whole(StateRecord::Applied)],
        PlanState::Undone => vec![whole(StateRecord::Undone)],
    }
}

/// Gives one more than `size`, if there are so many.
fn select_positions(
    session: &dyn Session,
    range: &Range,
    span: &Span,
    order: Order,
    beyond: Option<PlanPosition>,
    size: usize,
) -> Result<Vec<(PlanPosition, PlanId)>, Fault> {
    let Span { mut first, mut last, .. } = *span;
    let (start, comparison, direction) = match order {
        Order::OldestFirst => (beyond.unwrap_or(PlanPosition { made: 0, row: 0 }), ">", "ASC"),
        Order::NewestFirst => {
            (beyond.unwrap_or(PlanPosition { made: i64::MAX, row: 0 }), "<", "DESC")
        }
    };
    match order {
        Order::OldestFirst => first = first.max(start.made),
        Order::NewestFirst => last = last.min(start.made),
    }

    let [state, from, to, second, row] = range.further_places();
    let query = format!(
        "SELECT made, rowid, id FROM plans WHERE {} AND state = {state} AND made BETWEEN {from} AND {to} \
         AND (made <> {second} OR rowid {comparison} {row}) \
         ORDER BY made {direction}, rowid {direction} LIMIT {}",
        range.condition,
        size + 1
    );
    let values = range.values_with(values![span.state.name(), first, last, start.made, start.row]);
    let mut positions = Vec::new();
    for row in session.query(&query, &values)? {
        let position = PlanPosition { made: row.integer(0)?, row: row.integer(1)? };
        positions.push((position, row.text(2)?.into()));
    }
    Ok(positions)
}

/// Gives the page's last item, if others were cut off behind it.
fn cut_to_page<T>(items: &mut Vec<T>, size: usize) -> Option<&T> {
    if items.len() <= size {
        return None;
    }
    items.truncate(size);
    items.last()
}
