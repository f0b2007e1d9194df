//! The tables that a program's functions share. Each entry is stored once, in order of first use.

use std::hash::Hash;

use foldhash::HashMap;
use synsema_bytecode::code::{Constant, Function, Unit};
use synsema_grammar::ast::{Span, StmtId};

use crate::resolve::{FunctionId, VariableId};

#[derive(Default)]
pub(super) struct UnitBuilder {
    pub(super) unit: Unit,
    /// The first place that ran out of registers, with its file.
    pub(super) too_large: Option<(usize, Span)>,
    /// The task of the entry file whose results the host is to check.
    pub(super) checked_task: Option<StmtId>,
    texts: HashMap<String, u32>,
    constants: HashMap<Constant, u32>,
    shapes: HashMap<Vec<u32>, u32>,
    globals: HashMap<(usize, VariableId), u32>,
    functions: HashMap<(usize, FunctionId), u32>,
}

impl UnitBuilder {
    pub(super) fn text(&mut self, text: &str) -> u32 {
        match self.texts.get(text) {
            Some(&known) => known,
            None => intern(&mut self.texts, text.into(), &mut self.unit.texts, text.into()),
        }
    }

    pub(super) fn constant(&mut self, constant: Constant) -> u32 {
        intern(&mut self.constants, constant.clone(), &mut self.unit.constants, constant)
    }

    /// A repeated key counts once.
    pub(super) fn shape<'k>(&mut self, keys: impl IntoIterator<Item = &'k str>) -> u32 {
        let mut seen = foldhash::HashSet::default();
        let keys = keys.into_iter().map(|key| self.text(key));
        let keys: Vec<u32> = keys.filter(|&key| seen.insert(key)).collect();
        intern(&mut self.shapes, keys.clone(), &mut self.unit.shapes, keys)
    }

    pub(super) fn global(&mut self, file: usize, variable: VariableId, name: &str) -> u32 {
        let name = self.text(name);
        intern(&mut self.globals, (file, variable), &mut self.unit.globals, name)
    }

    /// A function's number, which a call may need before the function is compiled.
    pub(super) fn function(&mut self, file: usize, function: FunctionId) -> u32 {
        intern(&mut self.functions, (file, function), &mut self.unit.functions, Function::default())
    }
}

fn intern<K: Eq + Hash, T>(
    known: &mut HashMap<K, u32>,
    key: K,
    table: &mut Vec<T>,
    entry: T,
) -> u32 {
    *known.entry(key).or_insert_with(|| push(table, entry))
}

/// Adds an entry and gives its number.
pub(super) fn push<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}
