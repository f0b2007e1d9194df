//! What the arguments of `run` show of the command line.

use synsema_bytecode::capability::command_in;
use synsema_grammar::ast::{Arithmetic, ExprId, ExprKind, Tree};

use super::texts::{Text, unknown};

/// The names by which a command may be judged, given the folders that it may start in.
pub(super) fn placed(command: Text, folders: &[Text]) -> Vec<Text> {
    if !command.is_whole || command_in("/", &command.start) == *command.start {
        return vec![command];
    }
    if folders.iter().any(|folder| !folder.is_whole) {
        return unknown();
    }
    let place = |folder: &Text| Text {
        start: command_in(&folder.start, &command.start).into(),
        is_whole: true,
        is_doubtful: command.is_doubtful || folder.is_doubtful,
    };
    if folders.is_empty() { vec![command] } else { folders.iter().map(place).collect() }
}

/// What may hold the named options: their values, or the whole if its keys are not written out.
pub(super) fn option_values(tree: &Tree, options: ExprId, names: &[&str]) -> Vec<ExprId> {
    let entries = match &tree[options].kind {
        ExprKind::Map(entries) => entries,
        ExprKind::Nothing => return Vec::new(),
        _ => return vec![options],
    };
    let values = entries.iter().filter_map(|&(key, value)| match &tree[key].kind {
        ExprKind::Text(name) => names.contains(&&**name).then_some(value),
        _ => Some(options),
    });
    values.collect()
}

/// The parts of a list of arguments that a command may read as options: all before a `--`.
pub(super) fn before_end_of_options(tree: &Tree, arguments: ExprId) -> Vec<ExprId> {
    let mut first = arguments;
    while let ExprKind::Arithmetic { operator: Arithmetic::Add, left, .. } = tree[first].kind {
        first = left;
    }
    let is_end = |item: &ExprId| matches!(&tree[*item].kind, ExprKind::Text(it) if &**it == "--");
    match &tree[first].kind {
        ExprKind::List(items) if items.iter().any(is_end) => {
            items.iter().copied().take_while(|item| !is_end(item)).collect()
        }
        _ => vec![arguments],
    }
}
