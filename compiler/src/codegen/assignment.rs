//! The `set` statement.
//!
//! `set P to append(P, x)` and `set P to P + x` become one update in place, which is what keeps
//! building a list or a text in a loop linear.

use synsema_bytecode::catalog::{Builtin, CollectionsBuiltin};
use synsema_bytecode::code::Instruction::{self, *};
use synsema_bytecode::code::{Change, Path, Register, Registers, Step};
use synsema_grammar::ast::{Arithmetic, ExprId, ExprKind};

use super::generator::{Generator, Jumps, PENDING, Target};
use super::literals::CHUNK;
use super::places::Key;
use super::unit::push;
use crate::resolve::{Meaning, VariableId};

/// A value that extends what its place holds.
struct Update {
    appends: bool,
    /// The place as the value reads it, then what is added.
    operands: Vec<ExprId>,
}

/// What a `set` writes to.
pub(super) struct Place<'a> {
    pub(super) whole: ExprId,
    root: ExprId,
    keys: Vec<Key<'a>>,
    /// Whether the root certainly names a variable.
    pub(super) is_bound: bool,
    /// Whether no key can change anything.
    pub(super) has_quiet_keys: bool,
}

impl<'a> Generator<'a> {
    pub(super) fn set(&mut self, place: ExprId, value: ExprId, result: Target) {
        let place = self.place(place);
        self.set_place(&place, value, result);
    }

    fn place(&self, whole: ExprId) -> Place<'a> {
        let mut root = whole;
        let mut keys = Vec::new();
        while let Some((inner, key)) = self.last_step(root) {
            keys.push(key);
            root = inner;
        }
        keys.reverse();
        let is_bound = self.variable_named(root).is_some();
        let has_quiet_keys = keys.iter().all(|&key| self.is_quiet_key(key));
        Place { whole, root, keys, is_bound, has_quiet_keys }
    }

    fn set_place(&mut self, place: &Place, value: ExprId, result: Target) {
        if let ExprKind::When { condition, value, alternative: Some(other) } = self.tree[value].kind
            && place.has_quiet_keys
            && (self.may_reuse(place, value) || self.may_reuse(place, other))
        {
            // Each branch gets a `set` of its own, so that it can work in place.
            let branch = |value| {
                move |this: &mut Self| this.briefly(|it| it.set_place(place, value, result))
            };
            self.choose(condition, result, branch(value), branch(other));
        } else if let Some(update) = self.update(place.whole, value) {
            self.set_updated(place, value, &update, result);
        } else if let Some(derived) = self.derived(place, value) {
            self.set_derived(place, &derived, result);
        } else if let Some(right) = self.subtrahend(place, value) {
            let right = self.values(&[right]);
            self.store(place, result, |path| StoreDifference { path, right });
        } else {
            self.replace(place, value, result);
        }
    }

    fn replace(&mut self, place: &Place, value: ExprId, result: Target) {
        if let (Some(variable), []) = (self.variable_named(place.root), place.keys.as_slice()) {
            return self.write_variable(variable, result, |this, to| this.expression(value, to));
        }
        if let (Some(object), &[key]) = (self.register_named(place.root), place.keys.as_slice())
            && result == Target::Discard
        {
            let from = self.operand(value).into();
            return match self.step(key) {
                Step::Field(field) => self.emit(SetField { object, field, from }),
                Step::Index(index) => self.emit(SetIndex { object, index, from }),
            };
        }
        let operands = self.values(&[value]);
        self.store(place, result, |path| Store { path, change: Change::Replace, operands });
    }

    fn set_updated(&mut self, place: &Place, value: ExprId, update: &Update, result: Target) {
        if !self.is_worth_fusing(update, self.register_named(place.root), &place.keys) {
            return self.replace(place, value, result);
        }
        if update.appends
            && let Some(list) = self.register_named(place.whole)
            && let [_, item] = *update.operands
        {
            let item = self.operand(item).into();
            self.emit(Push { list, item });
            return self.deliver(list, result);
        }
        let (change, operands) = self.operands_of(update, place);
        // An update is computed only after its keys, and a value that fails must run none.
        if !place.has_quiet_keys {
            self.emit(CheckUpdate { change, operands });
        }
        self.store(place, result, |path| Store { path, change, operands });
    }

    /// Evaluates the keys, and writes to the path with the instruction that `write` makes.
    pub(super) fn store(
        &mut self,
        place: &Place,
        result: Target,
        write: impl Fn(u32) -> Instruction,
    ) {
        let steps: Vec<Step> = place.keys.iter().map(|&key| self.step(key)).collect();
        self.with_bound_variable(place.root, |this, variable| {
            let path = Path { root: this.root_of(variable), steps: steps.clone() };
            let path = push(&mut this.function.paths, path);
            this.emit(write(path));
            if result != Target::Discard {
                this.produce(result, |to| GetPath { to, path });
            }
        });
    }

    fn update(&self, place: ExprId, value: ExprId) -> Option<Update> {
        let update = match self.builtin_call(value) {
            Some((Builtin::Collections(CollectionsBuiltin::Append), [list, item])) => {
                Update { appends: true, operands: vec![list.value, item.value] }
            }
            _ => Update { appends: false, operands: self.summands(value)? },
        };
        self.is_written_alike(place, *update.operands.first()?).then_some(update)
    }

    fn may_reuse(&self, place: &Place, value: ExprId) -> bool {
        self.update(place.whole, value).is_some() || self.derived(place, value).is_some()
    }

    /// The `x` of `place - x`, where one walk of a long path can both read and write it. `x` must
    /// not be able to fail, since it is then evaluated before the place is read.
    fn subtrahend(&self, place: &Place, value: ExprId) -> Option<ExprId> {
        let ExprKind::Arithmetic { operator: Arithmetic::Subtract, left, right } =
            self.tree[value].kind
        else {
            return None;
        };
        let is_long_path = place.keys.len() > 1 && place.is_bound && place.has_quiet_keys;
        let cannot_fail = self.variable_named(right).is_some()
            || matches!(self.tree[right].kind, ExprKind::Number(_));
        (is_long_path && cannot_fail && self.is_written_alike(place.whole, left)).then_some(right)
    }

    /// The operands of `a + b + …`, if they can all be evaluated before the first sum.
    pub(super) fn summands(&self, sum: ExprId) -> Option<Vec<ExprId>> {
        let mut first = sum;
        let mut operands = Vec::new();
        while let ExprKind::Arithmetic { operator: Arithmetic::Add, left, right } =
            self.tree[first].kind
            && operands.len() < CHUNK
        {
            operands.push(right);
            first = left;
        }
        operands.push(first);
        operands.reverse();
        // The first sum could have failed before a later operand had its effect.
        let keeps_order = operands.iter().skip(2).all(|&later| self.is_quiet(later));
        (first != sum && keeps_order).then_some(operands)
    }

    pub(super) fn is_written_alike(&self, one: ExprId, other: ExprId) -> bool {
        let written = |id: ExprId| self.file.source().excerpt(self.tree[id].span);
        written(one) == written(other)
    }

    /// Plain instructions are quicker for counting, and move a local by themselves outside `try`.
    fn is_worth_fusing(&self, update: &Update, local: Option<Register>, keys: &[Key]) -> bool {
        let is_number = |&id: &ExprId| matches!(self.tree[id].kind, ExprKind::Number(_));
        let counts = update.operands.iter().skip(1).all(is_number);
        update.appends
            || match (local, keys) {
                (Some(_), []) => self.handler.is_some() && update.operands.len() > 2,
                (Some(_), [_]) | (None, []) => !counts,
                _ => true,
            }
    }

    /// The place need not be read first if nothing can change it on the way.
    fn operands_of(&mut self, update: &Update, place: &Place) -> (Change, Registers) {
        let added = update.operands.get(1..).unwrap_or_default();
        let stays = place.is_bound
            && place.has_quiet_keys
            && added.iter().all(|&operand| self.is_quiet(operand));
        match (stays, update.appends) {
            (true, true) => (Change::Append, self.values(added)),
            (true, false) => (Change::Add, self.values(added)),
            (false, true) => (Change::AppendToFirst, self.values(&update.operands)),
            (false, false) => (Change::AddToFirst, self.values(&update.operands)),
        }
    }

    /// Runs `write` for the first of a name's variables that is bound.
    fn with_bound_variable(&mut self, name: ExprId, write: impl Fn(&mut Self, VariableId)) {
        let reference = self.names.reference(name).cloned().unwrap_or_default();
        let mut done = Jumps::new();
        for &variable in &reference.maybe {
            self.briefly(|this| {
                let value = this.temporary();
                this.read_variable(variable, Target::Temporary(value));
                let unbound = this.jump(JumpIfBound { value, when: false, target: PENDING });
                this.emit(LoadNothing { to: value });
                write(this, variable);
                done.push(this.skip());
                this.land([unbound]);
            });
        }
        match (reference.otherwise, &self.tree[name].kind) {
            (Meaning::Variable(variable), _) => write(self, variable),
            (_, ExprKind::Name(name)) => {
                self.raise(&format!("Cannot set undefined variable: '{name}'"))
            }
            _ => self.raise("Cannot set this: it does not start with a variable"),
        }
        self.land(done);
    }
}
