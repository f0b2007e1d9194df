//! Which registers hold a value that may still be read.
//!
//! One stray reference turns a write in place into a copy. The compiler uses this analysis to move
//! a value at its last use, and the VM to let go of leftovers before it copies a large value.

use super::{Function, Instruction, Operand, Register, Root, Step};

/// Registers from this one up count as always live, which keeps the analysis linear.
const TRACKED: usize = 256;

/// A set of registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Live([u64; TRACKED / 64]);

impl Live {
    /// Whether the register's value may still be read.
    pub fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_none_or(|word| word >> (register % 64) & 1 == 1)
    }

    fn insert(&mut self, register: usize) {
        if let Some(word) = self.0.get_mut(register / 64) {
            *word |= 1 << (register % 64);
        }
    }

    fn union(self, other: Self) -> Self {
        self.combine(other, |ours, theirs| ours | theirs)
    }

    fn without(self, other: Self) -> Self {
        self.combine(other, |ours, theirs| ours & !theirs)
    }

    fn combine(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours = combine(*ours, theirs));
        self
    }

    fn of(register: Register) -> Self {
        let mut set = Self::default();
        set.insert(register.into());
        set
    }
}

/// The live registers before each instruction of one function.
pub struct Liveness(Vec<Live>);

/// What one instruction does with registers and control.
#[derive(Default)]
struct Flow {
    reads: Live,
    source: Option<Register>,
    writes: Live,
    target: Option<usize>,
    falls_through: bool,
}

impl Liveness {
    /// Analyses a function.
    pub fn of(function: &Function) -> Self {
        let flows: Vec<Flow> = function.code.iter().map(|&each| Flow::of(each, function)).collect();
        let mut liveness = Self(vec![Live::default(); flows.len()]);
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (position, flow) in flows.iter().enumerate().rev() {
                let live = liveness.apart_from_source(position, flow, function);
                let live = live.union(flow.source.map(Live::of).unwrap_or_default());
                if let Some(before) = liveness.0.get_mut(position) {
                    changed |= std::mem::replace(before, live) != live;
                }
            }
        }
        liveness
    }

    /// The registers that are live as an instruction starts.
    pub fn before(&self, position: usize) -> Live {
        self.0.get(position).copied().unwrap_or_default()
    }

    /// Turns each copy of a value that nothing reads again into a move.
    pub fn mark_last_uses(function: &mut Function) {
        let liveness = Self::of(function);
        let mut code = std::mem::take(&mut function.code);
        for (position, instruction) in code.iter_mut().enumerate() {
            let flow = Flow::of(*instruction, function);
            let live = liveness.apart_from_source(position, &flow, function);
            instruction.operands(|operand| match operand {
                Operand::Source(source) if !live.contains(source.register().into()) => {
                    source.mark_last_use();
                }
                _ => {}
            });
        }
        function.code = code;
    }

    /// What is read by the instruction's other operands, after it, or after it fails.
    fn apart_from_source(&self, position: usize, flow: &Flow, function: &Function) -> Live {
        let next = flow.falls_through.then_some(position + 1);
        let after = next.into_iter().chain(flow.target).map(|successor| self.before(successor));
        let after = after.fold(Live::default(), Live::union).without(flow.writes);
        let recovering = function
            .handler_at(position)
            .map(|handler| self.before(handler.target as usize).without(Live::of(handler.message)));
        after.union(flow.reads).union(recovering.unwrap_or_default())
    }
}

impl Flow {
    fn of(mut instruction: Instruction, function: &Function) -> Self {
        let mut flow = Self { falls_through: instruction.falls_through(), ..Self::default() };
        // The closure is read by every instruction that reaches a capture.
        flow.reads.insert(0);
        instruction.operands(|operand| match operand {
            Operand::Read(&mut register) => flow.reads.insert(register.into()),
            Operand::Source(source) => flow.source = Some(source.register()),
            Operand::Write(&mut register) => flow.writes.insert(register.into()),
            Operand::Reads(registers) => registers.range().for_each(|at| flow.reads.insert(at)),
            Operand::Forward(&mut to) | Operand::Backward(&mut to) => {
                flow.target = Some(to as usize)
            }
            Operand::Path(&mut path) => {
                let Some(path) = function.paths.get(path as usize) else { return };
                if let Root::Register(register) | Root::Cell(register) = path.root {
                    flow.reads.insert(register.into());
                }
                for step in &path.steps {
                    if let Step::Index(register) = *step {
                        flow.reads.insert(register.into());
                    }
                }
            }
            _ => {}
        });
        flow
    }
}
