//! Rows as maps.

use std::rc::Rc;

use crate::value::{Keys, Text};

/// The keys that all the rows of a result share, and the column for each. Of columns that share a name,
/// the last counts.
pub(super) fn shape<'a>(column_names: impl Iterator<Item = &'a str>) -> (Rc<Keys>, Vec<usize>) {
    let names: Vec<_> = column_names.map(Text::from).collect();
    let keys: Keys = names.iter().cloned().collect();
    let mut columns = vec![0; keys.names().len()];
    for (column, name) in names.iter().enumerate() {
        if let Some(slot) = keys.position(name).and_then(|key| columns.get_mut(key)) {
            *slot = column;
        }
    }
    (Rc::new(keys), columns)
}
