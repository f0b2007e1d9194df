//! The register machine.
//!
//! Invariant: it runs only a verified [`Program`], and reaches the system only through its gate.
//! A call of a task stays in one loop and uses no native stack; only a callback enters a new one.

mod access;
mod arguments;
mod calls;
mod cells;
mod change;
mod dispatch;
mod general;
mod iteration;
mod leftovers;
mod lending;
mod linking;
mod meter;
mod numbers;
mod parallel;
mod paths;
mod patterns;
mod rare;
mod tables;
mod tool;
mod unwind;
mod update;
mod window;

use synsema_bytecode::Program;
use synsema_bytecode::code::{Function, Register};

pub use meter::Budgets;
pub(crate) use tables::name_of;
pub use tool::{Returned, call};

use crate::error::{Error, Result};
use crate::gate::Gate;
use crate::value::Value;
use cells::Cells;
use meter::Meter;
use tables::Tables;

/// How a run ended.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether the top level reached its end.
    pub result: Result<(), Error>,
    /// The fuel that was spent.
    pub steps: u64,
}

/// Runs a program's top level. Its `test` blocks are skipped.
pub fn run(program: &Program, gate: &mut Gate, budgets: Budgets) -> Outcome {
    with_machine(program, gate, budgets, |vm| vm.run_top_level())
}

/// Runs the top level and then each `test` block, whose name and result go to `report`.
///
/// A failure ends only its own test, but a spent budget ends them all.
pub fn run_tests(
    program: &Program,
    gate: &mut Gate,
    budgets: Budgets,
    report: &mut dyn FnMut(&str, Result<(), Error>),
) -> Outcome {
    with_machine(program, gate, budgets, |vm| {
        vm.gate.expect_tests();
        vm.run_top_level()?;
        for &test in &program.tests {
            let test = vm.tables.function(test);
            vm.gate.begin_test()?;
            match vm.run_body(test) {
                Err(error) if error.is_limit() => return Err(error),
                result => report(test.name.as_deref().unwrap_or_default(), result),
            }
        }
        Ok(())
    })
}

fn with_machine(
    program: &Program,
    gate: &mut Gate,
    budgets: Budgets,
    work: impl FnOnce(&mut Vm) -> Result<()>,
) -> Outcome {
    gate.limit_output(budgets.output);
    gate.limit_statements(budgets.deadline);
    let mut steps = 0;
    let result = gate.start(program).and_then(|()| {
        let tables = Tables::load(program)?;
        let mut vm = Vm::new(&tables, gate, budgets);
        let result = work(&mut vm);
        steps = vm.meter.spent();
        vm.free_values();
        result
    });
    gate.close_databases();
    Outcome { result, steps }
}

pub(crate) struct Vm<'p> {
    pub(crate) gate: &'p mut Gate,
    tables: &'p Tables<'p>,
    /// Every active frame's registers. A callee's start at its caller's arguments.
    stack: Vec<Value>,
    frame: Frame<'p>,
    callers: Vec<Frame<'p>>,
    /// How many dispatch loops and builtins are running inside each other.
    nesting: usize,
    sandboxes: Vec<unwind::Sandbox>,
    meter: Meter,
    cells: Cells,
    /// Each file's module, once its top level has run.
    modules: Vec<Option<Value>>,
    /// The item of `parallel_map` that it is running, if it is a worker.
    item: Option<parallel::Item>,
}

/// One active call.
#[derive(Clone, Copy)]
struct Frame<'p> {
    function: &'p Function,
    /// Where its registers start on the stack. The limits on calls and registers keep it small.
    base: u32,
    /// The instruction after the running one, in the linked code. The loop writes it only when it
    /// is needed.
    next: u32,
    /// In a caller, the register that waits for the result.
    result: Register,
}

impl Frame<'_> {
    #[inline(always)]
    fn base(&self) -> usize {
        self.base as usize
    }

    /// The running instruction's place in its own function.
    fn position(&self, tables: &Tables) -> usize {
        self.next.saturating_sub(tables.start_of(self.function) + 1) as usize
    }

    fn end(&self) -> usize {
        self.base() + usize::from(self.function.registers)
    }
}

impl<'p> Vm<'p> {
    fn new(tables: &'p Tables<'p>, gate: &'p mut Gate, budgets: Budgets) -> Self {
        Self {
            gate,
            tables,
            stack: Vec::new(),
            // It never runs: it stands below the top level, so that there is always a caller.
            frame: Frame { function: tables.top_level(0), base: 0, next: 0, result: 0 },
            callers: Vec::new(),
            nesting: 0,
            sandboxes: Vec::new(),
            meter: Meter::new(budgets),
            cells: Cells::default(),
            modules: vec![None; tables.program.files.len()],
            item: None,
        }
    }

    fn run_top_level(&mut self) -> Result<()> {
        self.run_body(self.tables.top_level(0))
    }

    fn run_body(&mut self, body: &'p Function) -> Result<()> {
        self.enter(body, Value::Nothing, &mut []).map(drop)
    }

    /// Every cycle passes through a cell or a global, so emptying them frees all that a run made.
    fn free_values(mut self) {
        self.cells.empty();
        for global in self.tables.globals.iter() {
            drop(global.take());
        }
    }
}
